//! Zig's P-256 arithmetic, Kyber key encapsulation and Argon2 password hashing.
const std = @import("std");
const crypto = std.crypto;

pub fn main() !void {
    const allocator = std.heap.wasm_allocator;
    const rounds = try std.fmt.parseInt(usize, (try std.process.argsAlloc(allocator))[1], 10);
    var secret = [_]u8{7} ** 32;
    var point = crypto.ecc.P256.basePoint;
    for (0..rounds) |_| {
        point = try point.mul(secret, .little);
        secret = point.affineCoordinates().x.toBytes(.little);
        for (0..8) |_| {
            const keys = try crypto.kem.kyber_d00.Kyber768.KeyPair.generateDeterministic(secret ++ secret);
            secret = try keys.secret_key.decaps(&keys.public_key.encaps(secret).ciphertext);
        }
        const password = secret;
        try crypto.pwhash.argon2.kdf(allocator, &secret, &password, "benchmark", .{ .t = 2, .m = 1024, .p = 1 }, .argon2id);
    }
    try std.fs.File.stdout().writeAll(&std.fmt.bytesToHex(secret, .lower) ++ "\n");
}
