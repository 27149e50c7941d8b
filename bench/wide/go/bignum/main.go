// The bignum program computes modular powers, Ed25519 signatures and SHA-512 digests.
package main

import (
	"crypto/ed25519"
	"crypto/sha512"
	"fmt"
	"math/big"

	"github.com/wrun-project/wrun/bench/wide/go/internal/workload"
)

func main() {
	one := big.NewInt(1)
	modulus := new(big.Int).Sub(new(big.Int).Lsh(one, 1279), one)
	n := big.NewInt(3)
	message := make([]byte, 1<<17)
	for range workload.Rounds() {
		digest := sha512.Sum512(message)
		key := ed25519.NewKeyFromSeed(digest[:ed25519.SeedSize])
		signature := ed25519.Sign(key, n.Bytes())
		valid := ed25519.Verify(key.Public().(ed25519.PublicKey), n.Bytes(), signature)
		n.Exp(n, new(big.Int).SetBytes(signature), modulus)
		copy(message, n.String())
		fmt.Printf("%s %t\n", message[:16], valid)
	}
}
