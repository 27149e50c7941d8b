//! Zig's own parser and formatter, run over the source file on standard input.
const std = @import("std");

pub fn main() !void {
    const allocator = std.heap.wasm_allocator;
    const rounds = try std.fmt.parseInt(usize, (try std.process.argsAlloc(allocator))[1], 10);
    const source = try std.fs.File.stdin().readToEndAllocOptions(allocator, 1 << 22, null, .@"1", 0);
    var hash: u64 = 0;
    for (0..rounds) |_| {
        var tree = try std.zig.Ast.parse(allocator, source, .zig);
        defer tree.deinit(allocator);
        const formatted = try tree.renderAlloc(allocator);
        defer allocator.free(formatted);
        hash = std.hash.Wyhash.hash(hash, formatted);
    }
    var line: [32]u8 = undefined;
    try std.fs.File.stdout().writeAll(try std.fmt.bufPrint(&line, "{x}\n", .{hash}));
}
