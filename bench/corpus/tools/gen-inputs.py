#!/usr/bin/env python3
"""Usage: gen-inputs.py MANIFEST

Makes a folder under inputs/ for each program, and writes the generated inputs of esbuild and gofmt.
"""
import json
import os
import sys

with open(sys.argv[1]) as manifest:
    for program in json.load(manifest):
        os.makedirs('inputs/' + program['name'], exist_ok=True)
os.chdir('inputs')
seed = 7


def rnd(bound):
    """A fixed generator, since the manifest's checksums depend on every draw."""
    global seed
    seed = seed * 48271 % 2147483647
    return seed % bound


def expr(depth):
    if depth == 0:
        return ['left', 'right', 'total', str(rnd(999))][rnd(4)]
    return f'({expr(depth - 1)}{"+-*^&|"[rnd(6)]}{expr(rnd(depth))})'


with open('esbuild/input.ts', 'w') as f:
    for i in range(500):
        f.write(f'''interface Shape{i}<T> {{ size: number; tag?: T }}
enum Mode{i} {{ Off, Low = {rnd(50) + 1}, High }}
export class Meter{i}<T> {{
  private history: number[] = [];
  constructor(readonly shape: Shape{i}<T>) {{}}
  async step(left: number, right = Mode{i}.High): Promise<string> {{
    let total = this.shape?.size ?? {rnd(99)};
    for (const item of this.history) {{ if (item > {expr(2)}) total += {expr(4)}; else break; }}
    const {{ size, ...rest }} = await Promise.resolve(this.shape);
    return `${{size}}:${{total}}:${{JSON.stringify({{ ...rest, left }})}}`;
  }}
}}
''')

with open('gofmt/input.go', 'w') as f:
    f.write('package sample\nimport "fmt"\n')
    for i in range(1200):
        f.write(f'''// Meter{i} keeps a running total.
type Meter{i} struct{{ size int // current size
history []int `json:"h"`
byName map[string]*Meter{i}}}
func(m *Meter{i})Step(left,right int)string{{total:=m.size
for _,item:=range m.history{{switch{{case item>{expr(2)}:total+={expr(4)}
default:total-={expr(3)}}}}}
return fmt.Sprint(total,[]int{{{rnd(9)},{rnd(99)},left}})}}
''')
