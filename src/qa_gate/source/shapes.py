"""Which nodes of each language's syntax tree are functions, types and decisions.

A node is given by its kind, or as `parent>kind` where only its place tells.
"""

from typing import NamedTuple


class Shapes(NamedTuple):
    """Each field lists nodes, separated by spaces."""

    functions: str
    """Declarations that are units if they have a body."""
    types: str
    """Declarations that lend their name to the functions in them."""
    closures: str = ""
    """Units that take their name from where they stand. Other lambdas are part of a function."""
    decisions: str = ""
    """What lizard counts besides its plain keywords and operators."""
    not_decisions: str = ""
    """Lizard's keywords where they only declare something. `?` counts only if listed above."""
    first_arm_free: str = ""
    """Matches whose arms are decisions, of which the first is the straight path."""


_SCRIPT = Shapes(
    "function_declaration generator_function_declaration method_definition class_static_block",
    "class_declaration abstract_class_declaration class",
    "arrow_function function_expression generator_function",
    "ternary_expression>? assignment_pattern object_assignment_pattern required_parameter>= "
    "optional_parameter>= ??= ||= &&=",
)

SHAPES = {
    **dict.fromkeys(("JavaScript", "TypeScript", "JSX", "Vue", "Svelte"), _SCRIPT),
    "C#": Shapes(
        "method_declaration constructor_declaration destructor_declaration operator_declaration "
        "conversion_operator_declaration local_function_statement property_declaration "
        "indexer_declaration event_declaration",
        "class_declaration struct_declaration record_declaration interface_declaration",
        decisions="conditional_expression>? conditional_access_expression>? ??= #if #elif "
        "switch_expression_arm",
        first_arm_free="switch_expression",
    ),
    "Go": Shapes("function_declaration method_declaration", "", "func_literal"),
    "Java": Shapes(
        "method_declaration constructor_declaration compact_constructor_declaration "
        "static_initializer class_body>block enum_body_declarations>block",
        "class_declaration interface_declaration enum_declaration record_declaration enum_constant",
        decisions="ternary_expression>?",
    ),
    "Kotlin": Shapes(
        "function_declaration secondary_constructor anonymous_initializer property_declaration",
        "class_declaration object_declaration enum_entry",
        "anonymous_function",
        "when_entry",
        first_arm_free="when_expression",
    ),
    "PHP": Shapes(
        "function_definition method_declaration property_declaration",
        "class_declaration interface_declaration trait_declaration enum_declaration",
        "anonymous_function arrow_function",
        "conditional_expression>? match_conditional_expression match_default_expression",
        "match",
        "match_block",
    ),
    # This stands in for radon, so it counts as radon does.
    "Python": Shapes(
        "function_definition",
        "class_definition",
        decisions="case_clause for_statement>else_clause while_statement>else_clause "
        "try_statement>else_clause",
        not_decisions="finally",
        first_arm_free="match_statement",
    ),
    "Ruby": Shapes("method singleton_method", "class module", decisions="conditional>? ||= &&="),
    "Rust": Shapes(
        "function_item",
        "impl_item trait_item",
        decisions="try_expression>? token_tree>? match_arm let_declaration>else",
        not_decisions="where impl_item>for higher_ranked_trait_bound>for for_lifetimes>for",
        first_arm_free="match_block",
    ),
    "Scala": Shapes(
        "function_definition",
        "class_definition object_definition trait_definition enum_definition given_definition "
        "package_object",
        not_decisions="class_definition>case object_definition>case enum_case_definitions>case",
    ),
    "Swift": Shapes(
        "function_declaration init_declaration deinit_declaration subscript_declaration "
        "property_declaration",
        "class_declaration protocol_declaration",
        decisions="ternary_expression>? catch_keyword if_statement>, guard_statement>, "
        "while_statement>,",
        not_decisions="enum_entry>case if_statement>case guard_statement>case "
        "while_statement>case pattern>case function_declaration>&& function_declaration>||",
    ),
}


_USUAL = "if for while catch case && ||"
DECISION_TOKENS = {
    **dict.fromkeys(("JavaScript", "TypeScript", "JSX", "Vue", "Svelte"), f"{_USUAL} ??"),
    **dict.fromkeys(("Go", "Java"), _USUAL),
    "C#": f"{_USUAL} ?? foreach",
    "Kotlin": "if for while catch && || ?:",
    "PHP": f"{_USUAL} elseif foreach match",
    "Python": "if elif for while except finally and or",
    "Ruby": "if elsif elseif unless for while until when rescue ensure and or && ||",
    "Rust": "if for while loop where catch && ||",
    "Scala": f"{_USUAL} do",
    "Swift": f"{_USUAL} guard",
}
"""The keywords and operators that lizard counts, but for `?`.

A test holds them to lizard's own, since importing it would take a sixth of a run.
"""
