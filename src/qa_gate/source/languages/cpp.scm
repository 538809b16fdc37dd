;;; Statements
(lambda_expression) @closure
(class_specifier name: (_) @name body: (_)) @type
(catch_clause) @statement @handler
(for_range_loop body: (_) @statement) @loop
(raw_string_literal) @string
(condition_clause ["(" ")"] @layout)

(throw_statement) @exit @jump @raise
(co_return_statement) @exit @jump
(call_expression function: (qualified_identifier name: (identifier) @callee))
[(using_declaration) (alias_declaration) (class_specifier) (access_specifier)] @declaration

((catch_clause parameters: (_) @_p) @handler.all (#match? @_p "\\.\\.\\.|\\bexception\\b"))
((declaration type: (_) @_t) @lock (#match? @_t "\\b(?:(?:scoped|unique|shared)_lock|lock_guard|\\w*MutexLock\\w*)\\b"))
(delete_expression) @cleanup
