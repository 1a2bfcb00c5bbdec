"""The generated classes of the Java package: enums, exceptions, and the methods of routines and operators."""

from . import java_calls
from .java_operators import array_operators, expression_operators
from .java_routines import overloads
from .java_source import block, javadoc, method, source_file
from .spec import Enum, Spec, pascal_case

_PRIVATE_ENUMS = ("value_kind", "device_label", "device_figure")


def generate(spec: Spec) -> dict[str, str]:
    files = java_calls.generate(spec) | _exceptions(spec.enums["status"]) | _blas(spec) | _array_methods(spec)
    for enum in spec.enums.values():
        if enum.name != "status":
            files |= _enum(enum)
    return files | _expression_methods()


def _enum(enum: Enum) -> dict[str, str]:
    name = java_calls.enum_name(enum.name)
    members = ",\n".join(f"{javadoc(member.doc)}{member.name.upper()}({member.value})" for member in enum.members)
    cases = [f"case {member.value} -> {member.name.upper()};" for member in enum.members]
    lookup = method("return switch ((int) code)", *cases, 'default -> throw new AssertionError("code " + code);') + ";"
    body = [
        f"{members};",
        "final int code;",
        method(f"{name}(int code)", "this.code = code;"),
        method(f"static {name} of(long code)", lookup),
    ]
    access = "" if enum.name in _PRIVATE_ENUMS else "public "
    return source_file(name, javadoc(enum.doc) + block(f"{access}enum {name}", body))


def _exceptions(status: Enum) -> dict[str, str]:
    serial = "private static final long serialVersionUID = 1;"
    body = [serial, method("BallastException(String message)", "super(message);")]
    cases = []
    for member in status.members:
        name = pascal_case(member.name)
        if member.name == "invalid_handle":  # only closing gives one
            cases.append(f"case {member.value} -> new IllegalStateException(message);")
        elif member.name != "ok":
            cases.append(f"case {member.value} -> new {name}(message);")
            members = [serial, method(f"{name}(String message)", "super(message);")]
            body.append(
                javadoc(member.doc) + block(f"public static final class {name} extends BallastException", members)
            )
    body.append(
        method(
            "static RuntimeException of(int status, byte[] utf8)",
            "String message = new String(utf8, java.nio.charset.StandardCharsets.UTF_8);",
            method("return switch (status)", *cases, "default -> new BallastException(message);") + ";",
        )
    )
    doc = javadoc("A call that Ballast refused or could not complete. Each kind of failure has a nested subclass.")
    return source_file("BallastException", doc + block("public class BallastException extends RuntimeException", body))


def _blas(spec: Spec) -> dict[str, str]:
    methods = [each for routine in spec.routines if routine.group != "statistics" for each in overloads(routine)]
    doc = javadoc(
        "BLAS on any views, batched over leading axes.",
        "Arguments stand in BLAS's order, less the sizes, which the arrays know. Shorter overloads leave out the "
        "flags, the coefficients or the output, which is then a new array. Each may take a stream first.",
    )
    return source_file("Blas", doc + block("public final class Blas", ["private Blas() {}", *methods]))


def _array_methods(spec: Spec) -> dict[str, str]:
    reductions = [each for r in spec.routines if r.group == "statistics" for each in overloads(r, on_array=True)]
    constructor = method("ArrayMethods(long handle)", "super(handle, Calls::arrayRelease);")
    header = "public abstract sealed class ArrayMethods extends Resource permits ArrayViews"
    doc = javadoc("The arithmetic, comparisons and named reductions of an `NDArray`. Operands broadcast as in NumPy.")
    return source_file("ArrayMethods", doc + block(header, [constructor, *array_operators(), *reductions]))


def _expression_methods() -> dict[str, str]:
    constructor = method("ExprMethods(String pattern, Term... operands)", "super(pattern, operands);")
    header = "public abstract sealed class ExprMethods extends Term permits Expr"
    doc = javadoc("The operators and functions of an `Expr`.")
    return source_file("ExprMethods", doc + block(header, [constructor, *expression_operators()]))
