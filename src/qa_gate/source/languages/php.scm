;;; Outline
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name body: (_)) @function
(property_declaration (property_element name: (_) @name) (property_hook_list (property_hook body: (_)))) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
[(anonymous_function) (arrow_function)] @closure
(assignment_expression left: (_) @target) @binding
(array_element_initializer . (_) @target) @binding @entry
[(parenthesized_expression) (argument)] @wrapper
(arguments) @arguments
(formal_parameters (_) @parameter) @parameters
(attribute_group) @annotation
(comment) @comment

["if" "elseif" "for" "foreach" "while" "catch" "case" "&&" "||"] @decision
[(match_conditional_expression) (match_default_expression)] @decision
(conditional_expression "?" @decision)
(match_block) @decision.less

;;; Statements
[(compound_statement) (colon_block) (declaration_list) (enum_declaration_list) (switch_block)] @block
(array_creation_expression) @list
[(catch_clause) (finally_clause) (else_if_clause)] @statement
(else_clause body: (_) @statement) @else
(if_statement body: (_) @statement)
(else_if_clause body: (_) @statement)
(foreach_statement body: (_) @statement)
(while_statement body: (_) @statement)
(case_statement ":" (_) @statement)
(default_statement ":" (_) @statement)
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (variable_name) (text)] @string
(parenthesized_expression ["(" ")"] @layout)

(if_statement condition: (_) @condition) @if
(else_if_clause condition: (_) @condition) @if
(while_statement condition: (_) @condition) @loop
[(for_statement) (foreach_statement)] @loop
(conditional_expression condition: (_) @condition)
[(return_statement) (break_statement) (continue_statement)] @exit @jump
(throw_expression) @exit @jump @raise
(exit_statement) @exit @raise
((function_call_expression function: (name) @_f) @exit @raise (#any-of? @_f "die" "exit" "abort"))
[(named_label_statement) (function_definition) (class_declaration) (text_interpolation)] @label

(function_call_expression function: [(name) @callee (qualified_name (name) @callee)])
(member_call_expression name: (_) @callee)
(nullsafe_member_call_expression name: (_) @callee)
(scoped_call_expression name: (_) @callee)
(object_creation_expression (name) @callee)
[(namespace_use_declaration) (namespace_definition !body) (php_tag)] @import
[(method_declaration !body) (property_declaration)] @declaration

(catch_clause) @handler
((catch_clause type: (_) @_t) @handler.all (#match? @_t "\\b(?:(?:Runtime)?Exception|Throwable|AssertionFailedError|ExpectationFailedException)\\b"))
(error_suppression_expression) @silencer
(finally_clause) @cleanup

;;; Tests
((method_declaration name: (_) @_n) @test (#match? @_n "^test"))
((declaration_list (comment) @_c . (method_declaration) @test) (#match? @_c "@test\\b"))
((attribute_group) @test.mark (#match? @test.mark "\\bTest\\b"))
(class_declaration) @suite
((function_call_expression function: (name) @_f arguments: (arguments . (argument [(string) (encapsed_string)] @title))) @test
  (#any-of? @_f "it" "test"))
((function_call_expression function: (name) @_f arguments: (arguments . (argument [(string) (encapsed_string)] @title))) @suite
  (#eq? @_f "describe"))
((_ (name) @_f . (arguments)) @assertion (#match? @_f "^(?:assert|expect(?!NotToPerform)|fail$|should)"))
((_ (name) @skip . (arguments)) (#match? @skip "^markTest(?:Skipped|Incomplete)$"))
((member_call_expression object: (function_call_expression) name: (name) @skip) (#any-of? @skip "skip" "todo"))
((member_call_expression object: (function_call_expression) name: (name) @only) (#eq? @only "only"))
((attribute_group) @skip.sometimes (#match? @skip.sometimes "\\bRequires[A-Z]"))
((attribute_group) @cases (#match? @cases "\\bTestWith\\b"))
((member_call_expression name: (name) @cases) (#eq? @cases "with"))
((visibility_modifier) @hidden (#not-eq? @hidden "public"))
((_ (name) @_f . (arguments)) @mock (#match? @_f "^(?:willReturn\\w*|andReturn\\w*|create(?:Partial|Configured)?(?:Mock|Stub)|mock|onlyMethods)$"))
