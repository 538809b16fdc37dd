;;; Tests
; The marks that Java, Kotlin and Scala share. Kotlin may group them, as in `@[Slow Test]`.
((annotation) @test.mark (#match? @test.mark "^@(?:\\[(?:\\S+\\s+)*)?(?:\\w+\\.)*(?:Parameterized|Repeated|Retrying)?Test(?:Factory)?\\b"))
((annotation) @skip (#match? @skip "^@(?:\\[(?:\\S+\\s+)*)?(?:\\w+\\.)*(?:Disabled|Ignore)\\b|^@Test\\(.*\\benabled\\s*=\\s*false"))
((annotation) @skip.sometimes (#match? @skip.sometimes "^@(?:Disabled|Enabled)(?:On|If|For|In)"))
((annotation) @retry (#match? @retry "^@(?:Retry|RepeatedIfExceptions|Flaky)|^@Test\\(.*\\bretryAnalyzer"))
((annotation) @cases (#match? @cases "^@(?:\\w+Source|Parameters|DataProvider)\\b"))
((annotation) @expects.panic @assertion (#match? @assertion "^@Test\\(.*\\bexpected(?:Exceptions)?\\s*="))
