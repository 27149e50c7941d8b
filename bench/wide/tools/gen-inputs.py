"""Usage: gen-inputs.py MANIFEST. Writes each program's standard input under inputs/, the same on every run."""
import functools, json, os, random, sys


def pick(items):
    # Only random() keeps its sequence between Python versions.
    return items[int(random.random() * len(items))]


random.seed(1)
SYLLABLES = "sta tre mon ing er al ko vi pu ne dra sh ou li fe ca th ex qui bo".split()
WORDS = ["".join(pick(SYLLABLES) for _ in range(pick([1, 2, 2, 3, 3, 4]))) for _ in range(6000)]


def word():
    return WORDS[int(len(WORDS) ** random.random()) - 1]


def words(count):
    return " ".join(word() for _ in range(count))


def number():
    return pick(range(100000)) / 100


def sentence():
    aside = pick([f"{word()}@{word()}.org", str(number()), f"({word()} ({word()}))", word(), word()])
    return f"{words(pick(range(2, 9))).capitalize()}, {aside} {words(pick(range(2, 9)))}.\n"


def record(i):
    return {"id": i, "name": words(2), "score": number(), "tags": words(4).split(), "counts": {word(): i % 97, word(): i}}


def element(i):
    return f'<item id="{i}" x:kind="{word()}"><name>{words(2)}</name><!-- {word()} --><x:p>{sentence()} &amp; é</x:p></item>\n'


def section():
    return (f"## {words(3)}\n\n{sentence()}*{words(2)}* **{word()}** `{word()}` [{word()}](/{word()}) &amp; {sentence()}\n"
            f"- {sentence()}  1. {sentence()}\n> {sentence()}\n| a | b |\n|---|--:|\n| {word()} | {number()} |\n\n"
            f"```\n{sentence()}```\n\n")


GENERATORS = {
    "text.txt": lambda: "".join(sentence() for _ in range(7000)),
    "records.json": lambda: json.dumps([record(i) for i in range(2500)]),
    "items.xml": lambda: '<list xmlns:x="urn:x">' + "".join(element(i) for i in range(3000)) + "</list>",
    "notes.md": lambda: "".join(section() for _ in range(700)),
    "source.zig": lambda: open("conda/lib/zig/std/zig/AstGen.zig", encoding="utf-8").read(),
}


@functools.cache
def generate(name):
    random.seed(2)
    return GENERATORS[name]()


for program in json.load(open(sys.argv[1])):
    folder = f"inputs/{program['name']}"
    os.makedirs(folder, exist_ok=True)
    if name := program["stdin"]:
        with open(f"{folder}/{name}", "w", encoding="utf-8") as file:
            file.write(generate(name))
