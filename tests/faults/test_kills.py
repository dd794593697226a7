"""A small run of the school benchmark's kills, and proof that its audit can fail."""

import shutil

from storage_faults import ask


def test_no_answer_whose_feedback_was_shown_is_lost_or_counted_twice(school, monkeypatch, tmp_path):
    crashes, kept, copy = school("crashes"), {}, tmp_path / "copy"
    audit = crashes.audit

    def keeping(database, students):
        kept.update(students=students, database=shutil.copytree(database.parent, copy) / database.name)
        return audit(database, students)

    monkeypatch.setattr(crashes, "audit", keeping)
    monkeypatch.setattr(school("students"), "_PATIENCE_SECONDS", 0.5)
    hasty = school("paces").Pace((0, 0.1), (0, 0.05))
    figures = crashes.measure_crashes(kills=2, students=10, pace=hasty, has_models=False)
    assert figures.kills == 2 and figures.repeated_presses and figures.double_presses
    assert figures.audit == (80, 80, 0, 0, 0, "ok") and figures.audit.is_clean

    one = "quiz = (SELECT min(id) FROM quizzes) AND gap ="
    for sql in (
        f"DELETE FROM answers WHERE {one} 0",
        f"UPDATE answers SET choice = (choice + 1) % 3 WHERE {one} 1",
        f"UPDATE answers SET answered_at = '2999-01-01T00:00Z' WHERE {one} 2",
        "INSERT INTO quizzes (id, member, test, asked, retry_of) SELECT 'z', member, test, asked, min(id) FROM quizzes",
        f"INSERT INTO answers (quiz, gap, choice, is_right) SELECT 'z', gap, choice, 0 FROM answers WHERE {one} 3",
    ):
        ask(kept["database"], sql)
    damaged = audit(**kept)
    assert (damaged.lost, damaged.counted_twice, damaged.is_clean) == (3, 1, False)
