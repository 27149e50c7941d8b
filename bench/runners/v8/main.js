// The V8 runner, for Node.js. Package internal/runner describes its command line and its report.
const fs = require('node:fs');
const { WASI } = require('node:wasi');

const [path, ...rest] = process.argv.slice(2);
const separator = rest.indexOf('--');
const preopens = Object.fromEntries(rest.slice(0, separator).map((mount) => mount.split('::').reverse()));
const binary = fs.readFileSync(path);

const start = process.hrtime.bigint();
const compiledModule = new WebAssembly.Module(binary);
const compiled = process.hrtime.bigint();
const wasi = new WASI({ version: 'preview1', args: rest.slice(separator + 1), preopens });
const status = wasi.start(new WebAssembly.Instance(compiledModule, wasi.getImportObject()));
const finished = process.hrtime.bigint();

const peak = fs.readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\s*(\d+)/)[1];
fs.writeSync(3, `${compiled - start} ${finished - compiled} ${peak}\n`);
process.exit(status);
