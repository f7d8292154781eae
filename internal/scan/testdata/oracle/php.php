<?php
// For each path on stdin, print its comments' byte ranges by PHP's tokenizer.
while (($path = fgets(STDIN)) !== false) {
    $ranges = [];
    foreach (PhpToken::tokenize(file_get_contents(rtrim($path, "\n"))) as $token) {
        if ($token->is([T_COMMENT, T_DOC_COMMENT])) {
            $ranges[] = [$token->pos, $token->pos + strlen($token->text)];
        }
    }
    echo json_encode($ranges), "\n";
}
