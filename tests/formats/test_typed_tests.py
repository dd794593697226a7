"""What a typed test means, and the one line that says why an unclear one is refused."""

import time

import pytest

from clozebot.tools.cloze import ClozeTest, Item
from clozebot.tools.errors import InputError
from clozebot.tools.formats.cloze_tests import check_test, looks_like_test, parse_tests

TEXT = "Ben fed the ___ at six. Then he ___ to school."
PASSAGE = "Ben fed the (1) ___ at six. Then he (2) ___ to school.\n"
ROWS = "1. A. cat B. car C. cup\n2. A. ate B. ran C. sang\n"
OPTIONS = [("cat", "car", "cup"), ("ate", "ran", "sang")]
QUESTIONS = "1. Ben fed the ___ at six.\nA. cat B. car C. cup\n2. Then he ___ to school.\nA. ate B. ran C. sang\n"


def items(typed):
    return [(item.options, item.answer) for test in parse_tests(typed) for item in test.gaps]


@pytest.mark.parametrize(
    "rows",
    [
        "1.A.catB.carC.cup\n2.A.ateB.ranC.sang",
        "1 A cat B car C cup\n2 A ate B ran C sang",
        "1\tcat\tcar\tcup\n2\tate\tran\tsang",
        "\tA\tB\tC\n1\tcat\tcar\tcup\n2\tate\tran\tsang",
        "1. A: cat B: car C: cup\n2. A: ate B: ran C: sang",
        "1. a) cat, b) car, c) cup\n2. a) ate / b) ran / c) sang",
        "① Ⓐ cat Ⓑ car Ⓒ cup\n② Ⓐ ate Ⓑ ran Ⓒ sang",
        "1、A、cat B、car C、cup\n2、A、ate B、ran C、sang",
        "1.\n\nA. cat\n\nB. car\n\nC. cup\n\n2.\n\nA. ate\n\nB. ran\n\nC. sang",
        "___ 1. A. cat B. car C. cup\n___ 2. A. ate B. ran C. sang",
        "**1.** A. cat B. car C. cup\n**2.** A. ate B. ran C. sang",
        f"Options:\n{ROWS}\nGood luck!",
        f"\nChoose the best word for each gap.\n{ROWS}",
        f"--------------------\n{ROWS}",
        "1. A. cat B. car C. cup\nAnswer: ____\n2. A. ate B. ran C. sang\nAnswer: ____",
    ],
)
def test_rows_of_options(rows):
    (test,) = parse_tests(PASSAGE + rows)
    assert (test.text, [(item.options, item.answer) for item in test.gaps]) == (TEXT, [(o, None) for o in OPTIONS])


@pytest.mark.parametrize(
    "rest",
    [
        *(
            ROWS + key
            for key in (
                *("Answers: 1A 2B", "Key: AB", "key: 1-a, 2-b", "1-2 AB", "1. A 2. B", "1. A\n2. B", "\nAB"),
                *("Answers: cat, ran", "Answer key\n\n1. Cat\n\n2. ran.", "答案：1.A 2.B", "Answers\ncat\nran"),
                *("Answers: 2. B 1. A", "--- ANSWERS ---\n1. A (cat)\n2. B (ran)", "Answers: 1.A2.B"),
                "Answers:\n1. A - only an animal is fed\n2. B - he is late",
                "Answers\n1\t2\nA\tB",
                "Mark scheme\nQuestion 1: A\nQuestion 2: B",
            )
        ),
        "1. A. cat* B. car C. cup\n2. A. ate B. *ran C. sang",
        "1. A. cat (correct) B. car C. cup\n2. A. ate B. ran ✔️ C. sang",
        "1.\n✓ A. cat\nB. car\nC. cup\n2.\nA. ate\n✓ B. ran\nC. sang",
        "(A) 1. A. cat B. car C. cup\n( B ) 2. A. ate B. ran C. sang",
        "1. A. cat B. car C. cup (Answer: A)\n2. A. ate B. ran C. sang [Key: ran]",
        "1. A. cat B. car C. cup\tA\n2. A. ate B. ran C. sang (B)",
        "1. A. cat B. car C. cup\nAns A\nExplanation: Cats eat.\n2. A. ate B. ran C. sang\nThe correct answer is B.",
        "1. A. cat B. car C. cup\nAnswer: 1. A\n2. A. ate B. ran C. sang\nAnswer: 2. B",
        "1. *A. cat B. car C. cup\n2. A. ate *B. ran C. sang\nAnswers: 1. A 2. B",
    ],
)
def test_keys_are_read_and_kept_out_of_the_test(rest):
    (test,) = parse_tests(PASSAGE + rest)
    assert (test.text, [(i.options, i.answer) for i in test.gaps]) == (TEXT, [(OPTIONS[0], 0), (OPTIONS[1], 1)])


@pytest.mark.parametrize(
    "typed",
    [
        "Ben fed the (A. cat B. car C. cup) at six. Then he (A. ate B. ran C. sang) to school.",
        "Ben fed the (cat / car / cup) at six. Then he {ate|ran|sang} to school.",
        "Ben fed the ___ (cat, car, cup) at six. Then he ___ (ate, ran, sang) to school.",
        "Ben fed the 1. (A. cat B. car C. cup) at six. Then he 2. [a) ate b) ran c) sang] to school.",
        f"Ben fed the   1   at six. Then he   2   to school.\n{ROWS}",
        f"Ben fed the … at six. Then he ... to school.\n{ROWS}",
        f"Ben fed the___at six. Then he _ _ _ to school.\n{ROWS}",
        f"Ben fed the 1____ at six. Then he 2____ to school.\n{ROWS}",
        f"Ben fed the \\_\\_\\_ at six. Then he (___) to school.\n{ROWS}",
        f"Directions: Read on. Take your time.\n{PASSAGE.rstrip()} (4 points)\n{ROWS}",
        f"```\n{PASSAGE}{ROWS}```",
        f"Class: 7B\nI. Fill in the blanks. (10 points)\n阅读下面短文，选出最佳选项。\n{PASSAGE}{ROWS}",
    ],
)
def test_gaps(typed):
    (test,) = parse_tests(typed)
    assert (test.title, test.text, [item.options for item in test.gaps]) == ("", TEXT, OPTIONS)


def test_ellipses_years_ages_and_dashes_are_not_gaps():
    text = "Ben (12) waited... and waited.... In the flood (1953) --- so they say — his ___ swam… and ___ home."
    assert parse_tests(f"{text}\n{ROWS}")[0].text == text


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ("a. a b. an c. the d. a few", ("a", "an", "the", "a few")),
        ("A. J. B. Moss B. C. S. Ward C. A. A. Lee D. T. Fox", ("J. B. Moss", "C. S. Ward", "A. A. Lee", "T. Fox")),
        ("A. plan A.\nB. plan B.\nC. plan C.\nD. plan E.", ("plan A.", "plan B.", "plan C.", "plan E.")),
        ("A. Ann B. Cole\tB. Tom\tC. Joe D. Hill", ("Ann B. Cole", "Tom", "Joe D. Hill")),
        ("a. 5 a.m. b. the U.S.A. c. 3.50 d. 1", ("5 a.m.", "the U.S.A.", "3.50", "1")),
        ("A. 1 B. 2 C. 3 D. 4", ("1", "2", "3", "4")),
        ("A. in C. at\nB. on D. by", ("in", "on", "at", "by")),
        ("A. U.S. B. U.K. C. E.U. D. U.N.", ("U.S.", "U.K.", "E.U.", "U.N.")),
        ("[A] Asia\n[B] Peru\n[C] U.S.\n[D] Chad", ("Asia", "Peru", "U.S.", "Chad")),
        ("A. Answer B. Key C. Correct D. Solution", ("Answer", "Key", "Correct", "Solution")),
    ],
)
def test_options_that_look_like_letters(row, options):
    assert items(f"She chose ___ first.\n{row}") == [(options, None)]


def test_a_time_is_not_the_first_option():
    (test,) = parse_tests("We ___ at 8 A.M. today. A) met B) meat C) mute")
    assert (test.text, test.gaps[0].options) == ("We ___ at 8 A.M. today.", ("met", "meat", "mute"))


def test_a_is_a_word_or_a_letter_like_the_other_answers():
    typed = "I saw ___ owl and ___ bat.\n1. A. the B. an C. a\n2. A. the B. an C. a\nAnswers: "
    assert [answer for _, answer in items(f"{typed}1. an 2. a")] == [1, 2]
    assert [answer for _, answer in items(f"{typed}1. b 2. a")] == [1, 0]


def test_an_answer_that_is_both_a_letter_and_an_option_tells_nothing_about_the_others():
    typed = f"{PASSAGE}1. A. a few B. a C. many\n2. A. b B. d C. p\nAnswers: "
    assert [answer for _, answer in items(f"{typed}1. a few 2. b")] == [0, 0]
    with pytest.raises(InputError, match="a letter or a word"):
        parse_tests(f"{typed}1. a 2. b")


def test_a_decimal_does_not_number_the_next_row():
    assert items(f"{TEXT}\nA. 1 B. 2 C. 2.5\nA. ate B. ran C. sang")[0] == (("1", "2", "2.5"), None)


def test_a_key_of_words_with_full_stops_stays_out_of_the_passage():
    (test,) = parse_tests(
        "We met ___ (A. noon B. at 5 p.m. C. six) and ___ (A. ate B. ran C. sang).\nKey: at 5 p.m., ate"
    )
    assert (test.text, [item.answer for item in test.gaps]) == ("We met ___ and ___.", [1, 0])


@pytest.mark.parametrize(
    "typed",
    [
        "Quiz\n7. Ben fed the ___ at six.\nA. cat B. car C. cup\n\n"
        "Part Two\n8. Then he ___ to school.\nA. ate B. ran C. sang",
        "7. Ben fed the ___ at six.\n8. Then he ___ to school.\n\n7. A. cat B. car C. cup\n8. A. ate B. ran C. sang",
        "7) Ben fed the (cat/car/cup) at six.\n8) Then he (ate/ran/sang) to school.",
        "Q7 Ben fed the ___ at six. (A. cat B. car C. cup)\nQ8 Then he ___ to school. (A. ate B. ran C. sang)",
        "1. Pick one.\n"
        "7. Ben fed the ( ) at six. A. cat B. car C. cup\n8. Then he ( ) to school. A. ate B. ran C. sang",
    ],
)
def test_each_question_is_a_test_with_the_teachers_number(typed):
    assert [(t.id, t.first_number, t.text, t.gaps[0].options) for t in parse_tests(typed, test_id="quiz")] == [
        ("quiz-7", 7, "Ben fed the ___ at six.", OPTIONS[0]),
        ("quiz-8", 8, "Then he ___ to school.", OPTIONS[1]),
    ]


def test_the_first_number_is_saved_only_if_it_is_not_one():
    (test,) = parse_tests((PASSAGE + ROWS).replace("1", "31").replace("2", "32"))
    assert parse_tests(test.model_dump_json())[0].first_number == 31
    assert "first_number" not in parse_tests(PASSAGE + ROWS)[0].model_dump_json()


@pytest.mark.parametrize(
    ("typed", "line", "words"),
    [
        (PASSAGE, 1, "No options"),
        (f"{PASSAGE}\n\n\nIt was (3) ___.\n{ROWS}", 5, "3 gaps for 2 rows"),
        (f"Ben fed the (1) at six. Then he (2) to (3).\n{ROWS}", 1, "3 gaps for 2 rows"),
        (f"{PASSAGE}{ROWS}3. A. x B. y C. z", 4, "2 gaps for 3 rows"),
        (f"{PASSAGE}{ROWS}It was ___.", 4, "no options"),
        (PASSAGE + ROWS.replace("C. sang", "D. sang"), 3, "Option C is missing"),
        (PASSAGE + ROWS.replace("C. sang", "C. sang E. sat"), 3, "Option D is missing"),
        (PASSAGE + ROWS.replace("cup", "cup D cap").replace("sang", "sang D. sat"), 2, "Option D is missing"),
        (PASSAGE + ROWS.replace("sang", "sang C. sat"), 3, "twice"),
        (PASSAGE + ROWS.replace(" C. sang", ""), 3, "only two"),
        (PASSAGE + ROWS.replace("ran", ""), 3, "empty"),
        (PASSAGE + ROWS.replace("sang", "sang D. sat E. hid F. won"), 3, "over five"),
        (PASSAGE + ROWS.replace("2.", "3."), 3, "Number 3 stands where 2"),
        (PASSAGE.replace("(2)", "(4)") + ROWS, 1, "Number 4 stands where 2"),
        (PASSAGE + ROWS.replace("\n2", "\nTurn over.\n2"), 3, "among the options"),
        (f"{PASSAGE}{ROWS}Answers:\n1. A\n2. D", 6, "options end at C"),
        (f"{PASSAGE}{ROWS}Answers: 1. A 2. B 3. C", 4, "no gap 3"),
        (f"{PASSAGE}{ROWS}Answers: 1. A", 4, "no answer for gap 2"),
        (f"{PASSAGE}{ROWS}Answers: 1-2 ABC", 4, "3 letters for 2"),
        (f"{PASSAGE}{ROWS}Answers: ABC", 4, "3 answers for 2"),
        (f"{PASSAGE}{ROWS}Answers: 1. dog 2. ran", 4, "none of the options"),
        (f"{PASSAGE}{ROWS}Answers: 1. A. car 2. B. ran", 4, "different options"),
        (f"{PASSAGE}{ROWS}Answers: 1. A/C 2. B", 4, "two options"),
        (f"{PASSAGE}{ROWS}Answer: C\nAnswers: 1. A 2. B", 5, "B here but C on line 4"),
        (f"{PASSAGE}{ROWS}1. A cat\n2. B ran", 4, "nor a key"),
        (PASSAGE + ROWS.replace("cat", "cat*").replace("car", "car*"), 2, "Two options are marked"),
        (f"{PASSAGE}Answer: B\n{ROWS}", 2, "which gap"),
        (f"{PASSAGE}{ROWS}\nFor the teacher: 1 A, 2 B", 5, "which gap"),
        (f"{PASSAGE}{ROWS.rstrip()} solved 1 a 2 b", 3, "run into the last option"),
        ("Ben fed the (cat / car / cup).\nThen he (ate / ran / sang).\nAnswers: cat ran", 3, "which gap"),
        (f"{PASSAGE}{ROWS.rstrip()} D. Answer Key: 1-2 AB", 3, "an option or the key's heading"),
        (f"{TEXT}\n[A] cat\n[B] car\n[C] cup\n[A] ate\n[B] ran\n[C] I.\n[D] sang", 5, "Option D is missing"),
        (QUESTIONS.replace("cup", "New\nYork\nAnswer: cat"), 4, "nor a key"),
        (QUESTIONS.replace("2.", "4."), 3, "Number 4 stands where 2"),
        (QUESTIONS.replace("Then he ___", "Then he"), 3, "0 gaps"),
        (QUESTIONS.replace("school", "___"), 3, "2 gaps"),
        (f"{QUESTIONS}3. He was ___.", 5, "no options"),
    ],
)
def test_what_is_unclear_is_refused_with_its_line(typed, line, words):
    with pytest.raises(InputError, match=rf"\Aline {line}, at [^\n]*{words}[^\n]*\Z"):
        parse_tests(typed)


@pytest.mark.parametrize(
    "piece", ["_", ". ", "(", "A. ", "a) b) c) ", "1. ", "1. A ", "Answers: ", "Name ", "*", "\n", "x\n", "Read the "]
)
def test_hostile_input_is_dealt_with_quickly(piece):
    typed = PASSAGE + ROWS + piece * (40_000 // len(piece))
    start = time.process_time()
    looks_like_test(typed)
    try:
        assert parse_tests(typed)[0].text == TEXT
    except InputError as error:
        assert len(str(error)) < 300
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("word " * 6000 + "___", ("a", "b"), "6,001 words"),
        ("___ " * 501, ("a", "b"), "over 500 gaps"),
        ("It ___.", ("a", " "), "Option B of gap 1 is empty"),
        ("It ___.", ("a" * 201, "b"), "over 200 characters"),
        ("x" * 501 + " ___", ("a", "b"), "without a space"),
        (" ", (), "no text"),
    ],
)
def test_limits_hold_for_tests_built_in_python(text, options, words):
    with pytest.raises(InputError, match=words):
        check_test(ClozeTest(id="t", text=text, gaps=[Item(options=options) for _ in range(text.count("___"))]))


@pytest.mark.parametrize(
    ("text", "is_test"),
    [
        (QUESTIONS, True),
        (PASSAGE + ROWS.replace("C. sang", "D. sang"), True),
        ('{"text": "It ___.", "gaps": [{"options": ["a", "b"]}]}', True),
        ("<TEXT><QUESTION>It ..... here.</QUESTION></TEXT>", True),
        ("", False),
        (
            "Name: ______\nBen (12) waited..... He had a plan A. Then he had a plan B. Nobody had a plan C. Well...",
            False,
        ),
        ("A: Where is it?\nB: I think... here.\nC: No, it is there.", False),
        ("We packed three things: (a) bread, (b) tea and (c) a map. Then we left...", False),
        ("She tried each colour (red/green/blue) in turn.", False),
        ('{"text": "A passage."}', False),
    ],
)
def test_a_pasted_test_is_told_from_a_passage(text, is_test):
    assert looks_like_test(text) is is_test
