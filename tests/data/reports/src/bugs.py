# The argument's first byte picks the bug, and the rest varies it.
import sys

sys.setrecursionlimit(40)


def number(text):
    return int(text)


def lookup(text):
    try:
        return {}[text]
    except KeyError as error:
        raise RuntimeError("no entry for " + text) from error


def even(text):
    return odd(text)


def odd(text):
    return even(text)


def port(text):
    return int(text)


{"a": number, "b": lookup, "c": even, "d": port}[sys.argv[1][0]](sys.argv[1])
