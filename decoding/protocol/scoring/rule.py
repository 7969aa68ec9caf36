"""The rule-based scorer: match an answer against its targets (the accepted answers).

A match is final in two cases only: the answer equals a target, or the two parse as unequal values
of the same type. "Quito" for "Lima" is neither, since no rule can distinguish it from a synonym,
such as "Holland" for "Netherlands". `mark` is the public function that returns the label.

A form is a tokenized variant of a target. A span is a slice of an answer's tokens that may equal a
form. Stop words are tokens that do not affect the meaning, such as "it is the".
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import Literal, NamedTuple

from decoding.protocol.question import Question
from decoding.protocol.scoring import lexicon
from decoding.protocol.scoring.tokens import Tokens, normalize_words, tokenize
from decoding.protocol.scoring.values import Quantity, Value, compare_values, parse_value

Label = Literal["right", "wrong", "unclear"]

MAX_STOP_WORDS = 10  # on each side of a span
MAX_SHORT_ANSWER_TOKENS = 3  # An answer with more content tokens is treated as a sentence.
MAX_VALUE_TOKENS = 5  # the longest slice of an answer that is compared with a target by value
MIN_SIMILARITY = 0.82  # the difflib ratio from which two words may be spelling variants
# A trailing parenthetical, as in "First World War (1914-1918)". It must follow a word of four
# letters or a capitalised word of three, so "log (10)" and "2 (x + 1)" do not match.
TRAILING_PARENTHETICAL_PATTERN = re.compile(
    r"(?:(?<=[^\W\d]{4})|(?<=[A-Z][a-z]{2})) \(([^()]+)\)\.?\Z"
)


class Match(NamedTuple):
    label: Label
    is_final: bool = False
    contains_target: bool = False


class QuestionFeatures(NamedTuple):
    """The features of a question's text that affect matching."""

    tokens: Tokens
    units: frozenset[lexicon.Unit]
    thousands_separator: str

    def parse_value(self, tokens: Tokens) -> Value | None:
        return parse_value(tokens, self.thousands_separator)


def mark(question: str, solutions: str | Iterable[str], answer: str) -> Label:
    """Mark an answer "right", "wrong", or "unclear" if no rule can decide.

    Args:
        question: The question text. An answer may repeat its words.
        solutions: The accepted answers: a list, or one string with `|` between them.
        answer: The model's response.

    Returns:
        `"right"`, `"wrong"` or `"unclear"`.

    Raises:
        TypeError: If the question, a solution or the answer is not a string.
        ValueError: If there is no solution, or one has neither a letter nor a digit.

    Examples:
        >>> from decoding.protocol import mark
        >>> asked = "What is the capital of Peru?"
        >>> [mark(asked, ["Lima"], said) for said in ("It is Lima.", "Quito", "Lima unrest")]
        ['right', 'wrong', 'unclear']
    """
    items = solutions.split("|") if isinstance(solutions, str) else solutions
    if not isinstance(items, Iterable):
        raise TypeError(f"solutions must be a string or a list of strings, got {solutions!r}")
    targets = tuple(items)
    arguments = [("question", question), ("answer", answer)]
    for name, value in [*arguments, *(("each solution", target) for target in targets)]:
        if not isinstance(value, str):
            raise TypeError(f"{name} must be a string, got {value!r}")
    if not targets or not all(map(normalize_words, targets)):
        raise ValueError(f"each solution needs a letter or a digit, got {solutions!r}")
    return match_answer(Question(question, targets, group=""), answer).label


def match_answer(question: Question, answer: str) -> Match:
    if not answer.strip():
        return Match("wrong", is_final=True)
    if question.choices:
        return _match_choices(question, answer)
    features, forms = (
        _extract_question_features(question.text),
        _list_forms(question.text, question.targets),
    )
    tokens = tokenize(answer)
    spans = list(_list_spans(tokens, forms, features))
    parenthetical = TRAILING_PARENTHETICAL_PATTERN.search(answer)
    if parenthetical and tokenize(parenthetical[1]) in forms:  # "Tokyo (Tokio)"
        spans = [
            *_list_spans(tokenize(TRAILING_PARENTHETICAL_PATTERN.sub("", answer)), forms, features),
            *spans,
        ]
    if answer.strip() in question.targets or _has_equal_pair(forms, spans, features):
        return Match("right", is_final=True, contains_target=True)
    if any(_contains_form(tokens, form, features) for form in forms):
        return Match("unclear", contains_target=True)
    value_forms = [form for form in forms if features.parse_value(form)]
    if spans and {_compare_span(form, spans[-1], features) for form in value_forms} == {False}:
        return Match("wrong", is_final=True)
    return Match("unclear" if _may_be_target(tokens, question, features) else "wrong")


def extract_answer(question: Question, answer: str) -> str | None:
    """Return a short answer in canonical form ("quito" for "It is Quito."), or None if long."""
    if letters := _find_choices(question, answer):
        return " ".join(letters)
    features, tokens = _extract_question_features(question.text), tokenize(answer)
    content_tokens = _drop_stop_words(tokens, features.tokens) or _drop_stop_words(tokens) or tokens
    value = features.parse_value(content_tokens)
    if isinstance(value, Quantity):
        return f"{value.amount} {value.unit.symbol}" if value.unit else str(value.amount)
    return " ".join(content_tokens) if len(content_tokens) <= MAX_SHORT_ANSWER_TOKENS else None


def _match_choices(question: Question, answer: str) -> Match:
    """Match a multiple-choice answer.

    One option's text may equal another option's letter, so `answer` can select several options.
    """
    outcomes = {letter in question.targets for letter in _find_choices(question, answer)}
    if len(outcomes) == 1:
        is_right = True in outcomes
        return Match("right" if is_right else "wrong", is_final=True, contains_target=is_right)
    features, tokens = _extract_question_features(question.text), tokenize(answer)
    forms = [form for letter in question.targets for form in _list_choice_forms(question)[letter]]
    contains_target = any(_contains_form(tokens, form, features) for form in forms)
    return Match("unclear", contains_target=contains_target)


def _find_choices(question: Question, answer: str) -> list[str]:
    """Return the letters of the options that `answer` gives by letter, by text or by both."""
    verbatim_letters = [
        letter
        for (letter, lettered_text), text in zip(
            question.lettered_choices.items(), question.choices, strict=True
        )
        if answer.strip() in (letter, text, lettered_text)
    ]
    if verbatim_letters or not question.choices:
        return verbatim_letters
    features, forms = _extract_question_features(question.text), _list_choice_forms(question)
    all_forms = [form for letter in forms for form in forms[letter]]
    tokens = tokenize(answer)
    # "A. Mercury" starts with an option letter, not with an article.
    spans = [
        span
        for span in _list_spans(tokens, all_forms, features)
        if not _contains_slice(tokens, ("a", *span))
    ]
    return [letter for letter in forms if _has_equal_pair(forms[letter], spans, features)]


@lru_cache(maxsize=1024)
def _list_choice_forms(question: Question) -> dict[str, list[Tokens]]:
    return {
        letter: [tokenize(letter), tokenize(text), *_list_lettered_forms(letter, text)]
        for letter, text in zip(question.lettered_choices, question.choices, strict=True)
    }


def _list_lettered_forms(letter: str, text: str) -> list[Tokens]:
    prefixes = f"{letter}.", f"{letter})", f"({letter})", f"{letter}:"
    return [tokenize(f"{prefix} {text}") for prefix in prefixes]


@lru_cache(maxsize=1024)
def _extract_question_features(text: str) -> QuestionFeatures:
    tokens = tokenize(text)
    # A single letter is more often a variable than a unit, and "10% of 50" is not a percentage.
    unit_names = [token for token in tokens if len(token) > 1 or token in "$€£°"]
    units = frozenset(lexicon.UNITS[name] for name in unit_names if name in lexicon.UNITS)
    spanish_count = len(lexicon.SPANISH_WORDS.intersection(tokens)) + ("¿" in text)
    is_spanish = spanish_count > len(lexicon.ENGLISH_WORDS.intersection(tokens))
    return QuestionFeatures(tokens, units, "." if is_spanish else ",")


@lru_cache(maxsize=1024)
def _list_forms(question_text: str, targets: tuple[str, ...]) -> list[Tokens]:
    """Return the tokens of each target, with and without its optional parts."""
    forms = []
    for target in targets:
        form = tokenize(TRAILING_PARENTHETICAL_PATTERN.sub("", target))
        forms += [tokenize(target), form]
        if len(form) > 1 and _is_article(form[0], form[1]) and not target.startswith("A "):
            forms.append(form := form[1:])
        # A final noun that occurs in the question is optional: "Pacific Ocean" for "Which ocean?"
        # "City" is not, because Kansas and Mexico are different places from their namesake cities.
        optional_nouns = set(re.findall(r"\w+", question_text)) - {"city"}
        if len(form) > 1 and _is_word(form[-1]) and form[-1] in optional_nouns:
            forms.append(form[:-1])
        # For the target "B" and the question "... A) Paris B) Lyon C) Nice", add "B) Lyon".
        if re.fullmatch("[A-Za-z]", target):
            option = re.search(rf"(?m)\b{target}[).] (.+?)(?=\s\(?[A-Za-z][).] |$)", question_text)
            forms += _list_lettered_forms(target, option[1]) if option else []
    return list(dict.fromkeys(filter(None, forms)))


def _list_spans(
    tokens: Tokens, forms: Sequence[Tokens], features: QuestionFeatures
) -> Iterator[Tokens]:
    """Yield the spans of an answer, longest first.

    A span is `tokens` minus a prefix and a suffix of stop words and words from the question's text.
    """
    has_alternative_or_negation = not lexicon.ALTERNATIVES_AND_NEGATIONS.isdisjoint(features.tokens)
    question_has_target = any(_contains_slice(features.tokens, form) for form in forms)
    must_keep_question_tokens = (
        has_alternative_or_negation or question_has_target or _is_boolean(forms)
    )
    ignorable_question_tokens = () if must_keep_question_tokens else features.tokens
    max_affix_length = len(ignorable_question_tokens) + MAX_STOP_WORDS
    for start in range(min(max_affix_length + 1, len(tokens))):
        if not _is_answer_prefix(tokens[:start], tokens[start]):
            continue
        for end in range(len(tokens), max(start, len(tokens) - max_affix_length - 1), -1):
            suffix = tokens[end:]
            if not all(_is_word(token) or token in lexicon.ARTICLES for token in suffix):
                break
            ends_with_stop_word = bool(suffix) and suffix[-1] in lexicon.STOP_WORDS  # "Lima of the"
            if not ends_with_stop_word and _repeats_question(
                tokens[:start] + suffix, ignorable_question_tokens
            ):
                yield tokens[start:end]
                # Stop at a value: "2 hours" must not become "2" if the question has "hours".
                if features.parse_value(tokens[start:end]):
                    return


def _is_answer_prefix(prefix: Tokens, next_token: str) -> bool:
    """Return whether `prefix` only introduces an answer: True for "it is the", not "west of"."""
    if prefix and _is_article(prefix[-1], next_token):
        prefix = prefix[:-1]
    return not prefix or prefix[-1] in lexicon.ANSWER_PREFIX_WORDS


def _is_article(token: str, next_token: str) -> bool:
    """Return whether `token` is an article. In "a b" or "a + b", "a" is a variable or a letter."""
    return token in lexicon.ARTICLES and (token != "a" or _is_word(next_token))


def _is_boolean(forms: Sequence[Tokens]) -> bool:
    """Return whether every form is a yes/no value.

    Such targets are a special case: any word after "yes" or "no" can negate it, and a sentence can
    imply either value without containing it.
    """
    return all(" ".join(form) in lexicon.BOOLEANS for form in forms)


def _is_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha()


def _repeats_question(tokens: Tokens, question_tokens: Tokens) -> bool:
    """Return whether `tokens`, except stop words, occur in `question_tokens` in the same order.

    The order matters: "A beat B" does not repeat "B beat A".
    """
    remaining_tokens = iter(question_tokens)
    return all(token in remaining_tokens for token in _drop_stop_words(tokens))


def _compare_span(form: Tokens, span: Tokens, features: QuestionFeatures) -> bool | None:
    """Return True if `span` equals `form`, False if it is a different value, or None if unknown."""
    if form == span:
        return True
    target, answer = features.parse_value(form), features.parse_value(span)
    return compare_values(target, answer, features.units) if target and answer else None


def _has_equal_pair(
    forms: Sequence[Tokens], spans: Sequence[Tokens], features: QuestionFeatures
) -> bool:
    return any(_compare_span(form, span, features) for form in forms for span in spans)


def _contains_form(tokens: Tokens, form: Tokens, features: QuestionFeatures) -> bool:
    """Return whether the target occurs anywhere in the answer, literally or by value."""
    if _contains_slice(tokens, form):
        return True
    if not features.parse_value(form):  # Some scripts put no spaces between words.
        return not "".join(form).isascii() and "".join(form) in "".join(tokens)
    sizes = range(1, MAX_VALUE_TOKENS + 1)
    ranges = ((start, start + size) for start in range(len(tokens)) for size in sizes)
    return any(_compare_span(form, tokens[start:end], features) for start, end in ranges)


def _contains_slice(tokens: Tokens, token_slice: Tokens) -> bool:
    """Return whether `token_slice` occurs contiguously in `tokens`."""
    return "\0".join(["", *token_slice, ""]) in "\0".join(["", *tokens, ""])


def _may_be_target(tokens: Tokens, question: Question, features: QuestionFeatures) -> bool:
    """Return whether a non-matching answer may still be equivalent to a target.

    This selects "unclear" or "wrong" as the result of `mark`. No final label depends on it.
    """
    forms = _list_forms(question.text, question.targets)
    words = [token for token in _drop_stop_words(tokens, features.tokens) if normalize_words(token)]
    if any(map(features.parse_value, forms)):
        other_words = [word for word in words if not features.parse_value((word,))]
        if len(other_words) < min(2, len(words)) or _is_boolean(forms):
            return True  # The answer may be rounded, or in another unit.
    elif len(words) > MAX_SHORT_ANSWER_TOKENS and any(
        target.split()[-1].islower() for target in question.targets
    ):
        return True  # A sentence may paraphrase a common noun.
    return any(  # The answer may be partial or misspelt.
        get_close_matches(
            form_token, [word for word in words if word[0] == form_token[0]], cutoff=MIN_SIMILARITY
        )
        for form in forms
        for form_token in _drop_stop_words(form, features.tokens) or form
    )


def _drop_stop_words(tokens: Tokens, question_tokens: Tokens = ()) -> Tokens:
    ignored_tokens = lexicon.STOP_WORDS.union(filter(_is_word, question_tokens))
    return tuple(token for token in tokens if token not in ignored_tokens)
