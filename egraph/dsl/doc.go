// Package dsl parses the optimizer's rewrite rules. docs/optimizer.md describes the language.
package dsl
