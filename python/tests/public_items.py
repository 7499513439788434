"""Lists what a program may use of the package. scripts/freeze records it for each release."""

import dataclasses
import inspect

import nqueens


def parameters(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name} takes {parameter.name}"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name} takes {parameter.name} at {position}"
        if parameter.default is not parameter.empty:
            yield f"{name} does without {parameter.name}"


def public_items():
    for name in nqueens.__all__:
        item = getattr(nqueens, name)
        yield from (f"{name} is a {base.__name__}" for base in item.__mro__[:-1])
        if dataclasses.is_dataclass(item):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(item))
        for member, value in vars(item).items():
            if not member.startswith("_"):
                yield f"{name}.{member}"
                if inspect.isfunction(value):
                    yield from parameters(f"{name}.{member}", value)
    # Users make clients, and get everything else from them.
    yield from parameters("Client", nqueens.Client)


if __name__ == "__main__":
    print(*sorted(set(public_items())), sep="\n")
