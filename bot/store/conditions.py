"""SQL that several tables share. `q` is a quiz, `t` its test, and `a` one of its answers."""

from clozebot.bot.classroom.rulings import VOID

IS_POSTED = "EXISTS (SELECT 1 FROM assignments WHERE test = t.id)"
IS_REPLACED = f"(NOT {IS_POSTED} AND EXISTS (SELECT 1 FROM tests e WHERE e.edit_of = t.id AND e.author = t.author))"

OPEN_TESTS = "(SELECT test FROM assignments WHERE is_test AND coalesce(due_at > clock(), 1))"
IS_CLOSED = "EXISTS (SELECT 1 FROM assignments WHERE test = t.id AND is_test AND due_at <= clock())"
IS_HELD = f"""EXISTS (
    SELECT 1 FROM tests twin JOIN {OPEN_TESTS} ON test = twin.id
    JOIN members owner ON owner.id = twin.author JOIN members taker ON taker.id = q.member
    WHERE twin.digest = t.digest AND (owner.platform, owner.workspace) = (taker.platform, taker.workspace)
    AND (twin.id = t.id OR t.author IS NOT q.member))"""
"""An open test in the workspace is on this quiz's passage, so nothing may tell which answers are right."""

IS_COMPLETE = "json_array_length(q.asked) = (SELECT count(*) FROM answers WHERE quiz = q.id)"
_IS_RULED = "EXISTS (SELECT 1 FROM rulings r WHERE (r.test, r.gap, r.choice) = (q.test, a.gap, {}))"
IS_RIGHT = f"(a.is_right OR {_IS_RULED.format('a.choice')})"
IS_VOID = _IS_RULED.format(VOID)

GRADED_ANSWERS = f"""(
    SELECT q.id AS quiz, q.member, q.retry_of IS NOT NULL AS is_retry, t.level, a.gap, a.category, a.answered_at,
           {IS_RIGHT} AS is_right
    FROM quizzes q JOIN tests t ON t.id = q.test JOIN answers a ON a.quiz = q.id
    WHERE NOT {IS_HELD} AND NOT {IS_VOID})"""
"""The answers whose grades their student may know. Progress and review read nothing else."""

IS_STUDENT = "(m.opened_test IS NULL AND m.user != '' AND NOT EXISTS (SELECT 1 FROM teachers WHERE member = m.id))"
"""Of the member `m`. Admins are not stored, so they are known by having opened a draft."""
_HAS_NAMESAKE = """EXISTS (SELECT 1 FROM members other WHERE other.name = m.name AND other.id != m.id
                            AND (other.platform, other.workspace) = (m.platform, m.workspace))"""
NAME = f"coalesce(m.name || iif({_HAS_NAMESAKE}, ' (' || m.user || ')', ''), 'User ' || m.user)"
"""With the id where two share a name, or a teacher could mark or delete the wrong one."""
