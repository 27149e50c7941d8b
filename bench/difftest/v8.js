// A worker for V8. Package internal/difftest defines the requests, the observations
// and the host functions.
const readline = require('node:readline');
const zlib = require('node:zlib');

// For each of V8's messages, the traps of wrun's that it may stand for.
const traps = [
  [/^unreachable/, ['unreachable']],
  [/memory access out of bounds|data segment/, ['out of bounds memory access']],
  [/table index is out of bounds|element segment/, ['out of bounds table access', 'undefined element']],
  [/null function|signature mismatch/, ['uninitialized element', 'indirect call type mismatch', 'null function reference']],
  [/(divide|remainder) by zero/, ['integer divide by zero']],
  [/divide result unrepresentable/, ['integer overflow']],
  [/float unrepresentable/, ['integer overflow', 'invalid conversion to integer']],
  [/null/, ['', 'function ', 'structure ', 'array ', 'i31 ', 'exception '].map((kind) => `null ${kind}reference`)],
  [/illegal cast/, ['cast failure']],
  [/array element access out of bounds/, ['out of bounds array access']],
  [/unaligned/, ['unaligned atomic']],
];

function hostFunction(name, memory) {
  const bits = new DataView(new ArrayBuffer(8));
  return (...args) => {
    let hash = 1;
    const mix = (word) => (hash = (Math.imul(hash, 31) + word) | 0);
    for (const arg of args) {
      if (typeof arg === 'bigint') bits.setBigInt64(0, arg);
      else bits.setFloat64(0, Number.isNaN(arg) ? 0 : arg);
      mix(bits.getInt32(4));
      mix(bits.getInt32(0));
    }
    if (memory()) new Uint8Array(memory().buffer)[hash & 31] = hash >> 8;
    const results = [...name.split(':')[1]].map((letter) => (letter === 'I' ? BigInt(mix(7)) * 0x10001n : mix(7)));
    return results.length === 1 ? results[0] : results;
  };
}

function observe(exported, args) {
  if (!args) return `${exported.buffer.byteLength} bytes, CRC ${zlib.crc32(new Uint8Array(exported.buffer))}`;
  try {
    return `returned ${exported(args.A, args.B, BigInt(args.C))}`;
  } catch (error) {
    if (error instanceof WebAssembly.Exception) return 'exception';
    const match = traps.find(([pattern]) => pattern.test(error.message));
    if (!match) throw error;
    return match[1].map((trap) => `trap: ${trap}`).join('|');
  }
}

const instantiate = (base64, imports) =>
  new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(base64, 'base64')), imports).exports;

function run(job) {
  const imports = { host: {}, provider: job.Provider && instantiate(job.Provider) };
  for (const name of job.Hosts ?? []) imports.host[name] = hostFunction(name, () => exported.m0);
  const exported = instantiate(job.Binary, imports);
  return (job.Steps ?? []).map((step) => observe(exported[step.Export], step.Arguments));
}

readline.createInterface({ input: process.stdin }).on('line', (line) => {
  try {
    console.log(JSON.stringify({ Observations: run(JSON.parse(line).Job) }));
  } catch (error) {
    console.log(JSON.stringify({ Error: String(error) }));
  }
});
