;;; Outline
(function_item name: (_) @name) @function
(impl_item type: (_) @name.type body: (_)) @type
(trait_item name: (_) @name) @type
(parameters [(parameter) (self_parameter) (variadic_parameter)] @parameter) @parameters
(attribute_item) @annotation
[(line_comment) (block_comment)] @comment

["if" "for" "while" "loop" "&&" "||" (match_arm)] @decision
(try_expression "?" @decision)
(token_tree "?" @decision)
(let_declaration "else" @decision)
(impl_item "for" @decision.none)
(higher_ranked_trait_bound "for" @decision.none)
(for_lifetimes "for" @decision.none)
(match_block) @decision.less

;;; Statements
[(block) (declaration_list) (match_block) (field_declaration_list) (enum_variant_list)] @block
(field_initializer_list) @list
(match_arm value: (_) @statement)
(match_arm "," @layout)
(closure_expression body: (_) @statement)
(else_clause (_) @statement) @else
[(string_literal) (raw_string_literal) (char_literal)] @string
(parenthesized_expression ["(" ")"] @layout)
[(tuple_expression) (tuple_type) (tuple_pattern)] @tuple
(empty_statement) @layout

(if_expression condition: (_) @condition) @if
(let_declaration value: (_) @condition alternative: (_)) @if
(while_expression condition: (_) @condition) @loop
[(for_expression) (loop_expression)] @loop
[(return_expression) (break_expression) (continue_expression)] @exit @jump
((macro_invocation macro: (_) @_m) @exit @raise (#match? @_m "(?:^|::)(?:panic|bail|unreachable)$"))
((call_expression function: (_) @_f) @exit @raise (#match? @_f "^(?:\\w+::)*(?:exit|abort)$"))
[(function_item) (struct_item) (enum_item) (const_item) (static_item) (impl_item) (use_declaration)] @label

(call_expression function: [(identifier) @callee (field_expression field: (_) @callee) (scoped_identifier name: (_) @callee)])
(macro_invocation macro: [(identifier) @callee (scoped_identifier name: (_) @callee)])
(let_declaration pattern: (_) @target)
(assignment_expression left: (_) @target)
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import
[(struct_item) (enum_item) (field_declaration) (enum_variant) (function_signature_item) (type_item)] @declaration

((match_arm pattern: (_) @_p) @handler (#match? @_p "^Err\\(\\w+\\)$"))
((if_expression condition: (let_condition pattern: (_) @_p) !alternative) @handler (#match? @_p "^Err\\(\\w+\\)$"))
(try_expression (_) @heeded)
((call_expression function: (field_expression value: (_) @heeded field: (_) @_f)) (#any-of? @_f "unwrap" "expect"))
(let_declaration "_" value: (_) @discarded)
((expression_statement (call_expression function: (field_expression value: (_) @discarded field: (_) @_f))) (#eq? @_f "ok"))
((call_expression function: (field_expression value: (_) @defaulted field: (_) @_f)) (#match? @_f "^(?:ok|unwrap_or|unwrap_or_default)$"))
((let_declaration) @lock (#match? @lock "^let\\s+_\\w+\\s*=.*\\.lock\\(\\)"))

;;; Tests
((attribute_item) @test.code (#match? @test.code "^#\\[(?:cfg\\(test\\)|(?:\\w+::)?test)\\]$"))
((attribute_item) @test.mark (#match? @test.mark "^#\\[(?:\\w+::)*(?:test|rstest|test_case)\\b"))
(mod_item name: (_) @name body: (_)) @suite
((macro_invocation macro: (_) @_m) @assertion (#match? @_m "assert|^panic$"))
((call_expression function: [(identifier) @_f (field_expression field: (_) @_f) (scoped_identifier name: (_) @_f)]) @assertion
  (#match? @_f "^(?:assert|verify)"))
((attribute_item) @skip (#match? @skip "^#\\[ignore\\b"))
((attribute_item) @skip.sometimes (#match? @skip.sometimes "^#\\[cfg_attr\\(.*\\bignore\\b"))
((attribute_item) @expects.panic @assertion (#match? @assertion "^#\\[should_panic"))
((attribute_item) @skip (#match? @skip "^#\\[cfg\\((?:any\\(\\)|(?i:false|never)|not\\(test\\))\\)"))
((attribute_item) @skip.sometimes (#match? @skip.sometimes "^#\\[cfg\\((?!test\\)|any\\(\\)|(?i:false|never)|not\\(test\\)).*\\bfeature\\b"))
((inner_attribute_item) @skip (#match? @skip "^#!\\[cfg\\((?:any\\(\\)|(?i:false|never))\\)"))
((attribute_item) @cases (#match? @cases "^#\\[(?:case|test_case|values)\\b"))
