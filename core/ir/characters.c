#include "ir/characters.h"

enum { IN_ANY_NAME = IN_IDENTIFIER | IN_PREFIXED_NAME, LETTER = STARTS_IDENTIFIER | IN_ANY_NAME };

const unsigned char character_classes[256] = {
    ['a' ... 'z'] = LETTER,   ['A' ... 'Z'] = LETTER,
    ['_'] = LETTER,           ['0' ... '9'] = IN_DECIMAL | IN_ANY_NAME,
    ['$'] = IN_ANY_NAME,      ['.'] = IN_ANY_NAME,
    ['-'] = IN_PREFIXED_NAME,
};
