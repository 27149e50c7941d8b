// libsodium: key exchange, signatures, authenticated encryption and BLAKE2b.
#include <sodium.h>

#include "workload.h"

// The library calls this on a bad argument; its own definition needs threads.
void sodium_misuse(void) { abort(); }

int main(int argc, char **argv) {
  static uint8_t message[1 << 19], seed[32] = {1}, nonce[24], public_key[32], secret_key[64], signature[64], tag[16];
  for (int round = read_rounds(argc, argv); round > 0; round--) {
    for (int i = 0; i < 8; i++) {
      crypto_sign_ed25519_seed_keypair(public_key, secret_key, seed);
      crypto_sign_ed25519_detached(signature, NULL, message, 64, secret_key);
      REQUIRE(crypto_sign_ed25519_verify_detached(signature, message, 64, public_key) == 0);
      REQUIRE(crypto_scalarmult_curve25519(seed, signature, public_key) == 0);
    }
    crypto_stream_xsalsa20_xor(message, message, sizeof message, nonce, seed);
    crypto_onetimeauth_poly1305(tag, message, sizeof message, seed);
    crypto_generichash_blake2b(seed, sizeof seed, message, sizeof message, tag, sizeof tag);
  }
  print_digest("seed", seed, sizeof seed);
}
