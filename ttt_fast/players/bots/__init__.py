"""Players that users bring: a function of one board, a function of many boards, or a program in any language."""
