package lex

// A sample shows its expected spans in place: «comment», ‹string› and
// ⟨unknown⟩. What is left is code, or, in a sample that has any, ⟦text⟧.
type sample struct{ file, marked string }

var samples = []sample{
	{"a.go", "x := ‹\"// \\\" a\"› + ‹'\"'› «// b»\ny := ‹`\\\n/* c */ \\`› «/* d /* */» z"},
	{"a.go", "x := ⟨\"open // a⟩\ny «// b»"},
	{"a.go", "x «/* open\ny»"},
	{"a.go", "x := ⟨`open\n// a⟩"},

	{"a.js", "‹`a ${›f(‹`b ${›c «/* } */»‹}`›, {})‹} // d`› «// e»"},
	{"a.js", "x = ‹/[/\"]\\/*/›g; y = a / b / c «// d»"},
	{"a.js", "if (f(‹')'›)) ‹/'/›.test(s); n = (a) / 2 «// it's / b»"},
	{"a.js", "return «/* a */» ‹/\"/›; a.return / 2; i++ / 2; ‹'a'› / 2; a[0] / 2"},
	{"a.js", "x = ‹'a\\\nb'› «// c»"},
	{"a.js", "a < b; c <<d; e > ‹'f'›"},
	{"a.jsx", "x = ⟦<p id=⟧‹\"\\\"›⟦ ⟧«// a»⟦\n>it's // b<br/>⟧{«/* c */»}{d && ⟦<>e</>⟧}⟦</p>⟧; «// f»"},
	{"a.tsx", "f = <T,>(x: T) => ‹'a'›; g = <T extends U>(x) => 1 «// b»\ntype F = <T>(x: T) => T «// c»"},
	{"a.tsx", "x = ⟦<List<Row> of=⟧{rows}⟦ />⟧ «// a»"},
	{"a.ts", "x = <T>y; z = n! / 2 «// a / b»"},
	{"run", "«#!/usr/bin/env -S node --flag»\nx = ‹/#/›"},

	{"a.py", "‹'''a\n# b \" '''› «# c»\nr‹'\\''› «# d»"},
	{"a.py", "f‹\"{{ # {›d[‹\"k\"›]!r‹:#>{›w‹}} {›(lambda: 1)‹}\"› «# a»"},
	{"a.py", "rf‹'\\{›a‹}'›; elif‹'{'› «# b»"},

	{"a.rb", "x = ‹\"a #{›f(‹\"}\"›)‹} # b\"› «# c»\n«=begin\nd\n=end»\ny"},
	{"a.rb", "f(‹<<~A›, ‹<<-'B'›) «# c»\n‹  # d #{›e‹}\n  A›\n‹#{f}\n B›\ng «# h»"},
	{"a.rb", "‹%w[a [#] ']› + ‹%r{#{›b‹}/}› + ‹%q|\"|›; c % d; e %= 2 «# f»"},
	{"a.rb", "puts ‹/#/›; a / b «# c/»\nx = $' + ‹?\"› + ‹?#›; y.nil? ? 1 : 2 «# d»"},
	{"a.rb", "class <<self\n list <<item; def /(o) end; def `(c) end; :/ «# a»"},
	{"Rakefile", "a\n⟦__END__\n# b⟧"},

	{"a.rs", "fn f<'a>(x: &'a str) { ‹'\"'›; ‹'\\''›; ‹'é'› } «/* a /* b */ c */»"},
	{"a.rs", "r#‹\"a \" // \\\"#›; br‹\"\\\"›; ‹\"b\n// c\"› «//! d»"},
	{"a.rs", "#![deny(x)] «// a»"},
	{"A.java", "s = ‹\"\"\"\n // a \" \\\"\"\"\n\"\"\"›; c = ‹'\"'›; «/** b */»"},
	{"a.kt", "‹\"\"\"\\ ${›f(‹\"}\"›)‹} // a\"\"\"\"› «/* b /* c */ */» fun ‹`it's`›()"},
	{"a.cpp", "R‹\"x(a)\" // b\n)x\"›; n = 1'000'0; c = u8‹'\"'›; «// c \\\nd»\ne"},
	{"a.c", "#error don⟨'t // a⟩\nx «/* b */»"},
	{"a.cs", "@‹\"a\\\"›; @‹\"b\"\"\n// c\"›; $‹\"{{ {›f(‹\"}\"›)‹:N2}\"› «// d»"},
	{"a.cs", "$$‹\"\"\"\n{ \" // {{›a‹}}\n\"\"\"›\n«#region it's»\n#if B «// c»"},
	{"a.swift", "‹\"a \\(›f(‹\")\"›)‹)\"›; ‹#\"\\(\"\\#(›b‹)\"#›; ‹\"\"\"\n// c\n\"\"\"› «/* /* */ */»"},
	{"a.swift", "r = ‹/\"a/›; s = ‹#/ // /#›; reduce(1, /) «// b»\n#if c"},

	{"a.php", "⟦<p>it's // a⟧«<!-- b -->»<?php «# c »?>⟦<a href=⟧‹\"›<?= ‹'?>'› ?>‹\"›⟦>⟧"},
	{"a.php", "<?php #[A] f(‹<<<X›\n‹ // a {$›b[‹\"}\"›]‹}\n X›, ‹<<<'Y'›\n‹{$\nY›); «// c»"},
	{"a.php", "f(‹'a'›); «// b»"},
	{"a.html.erb", "⟦<p>⟧«<%# a %>»<%= f ‹'b'› «# c »%>⟦it's⟧"},
	{"a.ex", "‹~r/#\\//›; ‹~S\"\"\"\n#{ \"\n\"\"\"›; ‹~s(#{›a‹})›; ‹?#›; ‹?\"›; ok?(b) «# c»"},

	{"a.sh", "echo $# ${#a} b#c \\# \\' ‹'\\'› ‹$'\\''› «# d»"},
	{"a.sh", "‹\"a $(›f ‹\"#)\"› «# b»\n‹) ${c:-\"}\"} # d\"› `e «# f»`"},
	{"a.sh", "cat ‹<<-A› ‹<<'B C'› «# d»\n‹\t# it's $(›e‹)\n\tA›\n‹$(\nB C›\n«# f»"},
	{"a.sh", "echo $((1 << n)); cat <<<a\n«# b»"},
	{"a.sh", "cat ‹<<A›\n⟨# b⟩"},
	{"deploy", "«#!/bin/bash -e»\na «# b»"},
	{"a.lua", "‹[==[ ]] -- a\n]==]› «--[[ b\n]]» t[u[1]] = #v «--[ c»"},
	{"a.sql", "‹'it''s -- a'›, ‹'C:\\'›, ‹'it\\'s'›, E‹'\\' '›, #tmp «-- b»\n«# c»\n«/* /* */ */»"},
	{"a.sql", "AS $f$ x «-- a»\n$f$; SELECT ‹$$it's -- b$$›, $1 «-- c»"},
	{"a.sql", "DELIMITER $$\nBEGIN «-- a»\nEND $$"},

	{"a.yml", "a: it's#b «# c»\nd: ‹'e'' # f'›\ng: [‹\"#\"›, it's] «# h»"},
	{"a.yml", "- a: | «# b»‹\n    # c\n\n    d›\n  «# e»\n  f: >-\n  g: 1 «# h»"},
	{"a.yaml", "a: b\n  'c «# d»\ne: !t &f ‹\"g\n # h\"›"},
	{"a.toml", "a = ‹'\\'› «# b»\nc = ‹\"\"\"\n# d\"\"\"\"› «# e»"},
	{"tsconfig.json", "{‹\"a\"›: ‹\"/*\"›} «// b»"},
	{"a.css", "a { b: url(‹//c/*'›); d: ‹\"/*\"› } // «/* e */»"},
	{"a.scss", "a { b: url(‹http://c›) } «// d»"},
	{"Dockerfile.dev", "«# a»\nRUN echo ‹\"# b\"› c#d \\\n «# e»\n f «# g»"},
	{"GNUmakefile", "A = it's\\# $(f #) «# b \\\n c»\nd:\n\t@«# e»\n\techo ‹'# f'› $$# «# g»"},
	{"CMakeLists.txt", "set(A ‹\"#\"›) «# b»"},

	{"a.html", "⟦<a title=⟧‹\"<!--\"›⟦ onclick=\"⟧f(‹'b'›)⟦\">it's // c⟧«<!-- d -->{# e #}»"},
	{"a.html", "⟦<SCRIPT>⟧‹'<!--'› «// a»⟦</Script><style>⟧«/* b */»⟦</style><textarea><!-- c --></textarea>⟧"},
	{"a.html", "⟦<script type=⟧‹\"text/template\"›⟦>it's</script>{{!open}}⟧«<!-- a -->»"},
	{"a.vue", "<b @click=\"f()\">{{ a <b + ‹'c'› }}</b><style lang=‹\"scss\"›>«// d»</style>"},
	{"a.svelte", "{#if a}<b on:x={() => ‹'>'›} c=‹\"d {›e(‹\"f\"›)‹}\"›>it's{/if}«<!-- g -->»"},
	{"a.xml", "<a b=‹'<!--'›><![CDATA[<!-- c -->]]>«<!-- d -->»"},
	{"a.md", "it's ‹`<!-- a`› «<!-- b -->»\n‹````c\n```\n<!-- d -->\n````›\n` «<!-- e -->»\n«[//]: # (f)»"},
	{"README", "it's # a «<!-- b -->»"},
}
