package text

// A CommandKind says what a script command does. Its value is the command's keyword.
type CommandKind string

// The kinds of command, with the fields of [Command] that each uses.
const (
	DefineAndInstantiate CommandKind = "module"            // Module
	Define               CommandKind = "module definition" // Module
	Instantiate          CommandKind = "module instance"   // Instance, Definition
	Register             CommandKind = "register"          // Text, Instance
	Invoke               CommandKind = "invoke"            // Action
	Get                  CommandKind = "get"               // Action

	AssertReturn          CommandKind = "assert_return"           // Action, Results
	AssertException       CommandKind = "assert_exception"        // Action
	AssertExhaustion      CommandKind = "assert_exhaustion"       // Action, Text
	AssertTrap            CommandKind = "assert_trap"             // Action or Module, Text
	AssertMalformed       CommandKind = "assert_malformed"        // Module, Text
	AssertInvalid         CommandKind = "assert_invalid"          // Module, Text
	AssertUnlinkable      CommandKind = "assert_unlinkable"       // Module, Text
	AssertMalformedCustom CommandKind = "assert_malformed_custom" // Module, Text
	AssertInvalidCustom   CommandKind = "assert_invalid_custom"   // Module, Text
)

// A Command is one top-level form of a .wast script. Identifiers in it have no
// $, and an empty one stands for the latest instance or definition.
type Command struct {
	Kind       CommandKind
	Module     *ScriptModule
	Action     *Action
	Results    []Value
	Text       string // the message expected, or the name to register under
	Instance   string
	Definition string

	source *source
	offset int
}

// Position returns where the command starts.
func (c *Command) Position() Position { return c.source.position(c.offset) }

// An Action calls an exported function or reads an exported global.
type Action struct {
	Kind     CommandKind // Invoke or Get
	Instance string
	Export   string
	Args     []Value
}

// A ScriptModule is a module in a script. It is not yet compiled, because a
// script may go on to assert that it cannot be.
type ScriptModule struct {
	ID string

	form    moduleForm
	content []byte // the strings of a binary or quoted module, joined
	source  *source
	offset  int // of the fields of a plain module, or its @name
}

type moduleForm uint8

const (
	plainModule moduleForm = iota
	binaryModule
	quotedModule
	wholeFileModule // a script that is only the fields of a module
)

// Compile returns the module's binary. The map is nil for a module that is
// written in binary, and counts within the quoted text for a quoted one.
func (m *ScriptModule) Compile() (binary []byte, sourceMap *SourceMap, err error) {
	switch m.form {
	case binaryModule:
		return m.content, nil, nil
	case quotedModule:
		return Compile("quoted module", m.content)
	case wholeFileModule:
		return Compile(m.source.name, m.source.text)
	}
	defer catch(&err)
	c := cursor{source: m.source}
	c.seek(m.offset)
	binary, sourceMap = compileFields(&c, []byte(m.ID), tokenClose)
	return binary, sourceMap, nil
}

// ParseScript parses a .wast script. The commands retain src. An error is an [*Error].
func ParseScript(filename string, src []byte) (commands []Command, err error) {
	file, err := newSource(filename, src)
	if err != nil {
		return nil, err
	}
	defer catch(&err)
	c := cursor{source: file}
	c.seek(0)
	if c.atField() {
		module := &ScriptModule{form: wholeFileModule, source: file}
		return []Command{{Kind: DefineAndInstantiate, Module: module, source: file}}, nil
	}
	var parsed []Command
	for c.token.kind != tokenEOF {
		parsed = append(parsed, c.command())
	}
	return parsed, nil
}

func (c *cursor) command() Command {
	cmd := Command{Kind: CommandKind(c.groupKeyword()), source: c.source, offset: c.token.start}
	switch cmd.Kind {
	case DefineAndInstantiate:
		c.moduleCommand(&cmd)
	case Invoke, Get:
		cmd.Action = c.action()
	case Register:
		c.enterGroup()
		cmd.Text, cmd.Instance = c.name(), string(c.optionalID().name)
		c.expectClose()
	default:
		c.assertion(&cmd)
	}
	return cmd
}

func (c *cursor) assertion(cmd *Command) {
	switch cmd.Kind {
	case AssertReturn:
		c.enterGroup()
		cmd.Action = c.action()
		for !c.atClose() {
			cmd.Results = append(cmd.Results, c.result())
		}
	case AssertException:
		c.enterGroup()
		cmd.Action = c.action()
	case AssertTrap, AssertExhaustion:
		c.enterGroup()
		if c.atGroup("module") {
			cmd.Module = c.assertedModule()
		} else {
			cmd.Action = c.action()
		}
		cmd.Text = c.name()
	case AssertMalformed, AssertInvalid, AssertUnlinkable, AssertMalformedCustom, AssertInvalidCustom:
		c.enterGroup()
		cmd.Module, cmd.Text = c.assertedModule(), c.name()
	default:
		c.unexpected("a script command")
	}
	c.expectClose()
}

func (c *cursor) moduleCommand(cmd *Command) {
	c.enterGroup()
	if c.acceptKeyword("instance") {
		cmd.Kind = Instantiate
		if c.atTwoIndices() {
			cmd.Instance = string(c.optionalID().name)
		}
		cmd.Definition = string(c.optionalID().name)
		c.expectClose()
		return
	}
	if c.acceptKeyword("definition") {
		cmd.Kind = Define
	}
	cmd.Module = c.scriptModule(cmd.offset)
}

func (c *cursor) assertedModule() *ScriptModule {
	open := c.token.start
	c.expectGroup("module")
	c.acceptKeyword("definition")
	return c.scriptModule(open)
}

// scriptModule reads the rest of the module whose parenthesis is at open.
func (c *cursor) scriptModule(open int) *ScriptModule {
	m := &ScriptModule{ID: string(c.optionalID().name), source: c.source}
	switch {
	case c.acceptKeyword("binary"):
		m.form = binaryModule
	case c.acceptKeyword("quote"):
		m.form = quotedModule
	default:
		m.offset = c.token.start
		c.leaveGroup(open)
		return m
	}
	m.content = c.strings()
	c.expectClose()
	return m
}

func (c *cursor) action() *Action {
	a := &Action{Kind: CommandKind(c.groupKeyword())}
	if a.Kind != Invoke && a.Kind != Get {
		c.unexpected("(invoke ...) or (get ...)")
	}
	c.enterGroup()
	a.Instance, a.Export = string(c.optionalID().name), c.name()
	for a.Kind == Invoke && !c.atClose() {
		a.Args = append(a.Args, c.argument())
	}
	c.expectClose()
	return a
}
