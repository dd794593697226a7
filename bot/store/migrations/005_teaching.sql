-- `handle` names a member in a button. A row id would not do, since a deleted member's is used again.
ALTER TABLE members ADD COLUMN handle TEXT;
UPDATE members SET handle = lower(hex(randomblob(8)));
ALTER TABLE members ADD COLUMN name TEXT;
CREATE INDEX members_by_name ON members (name);
ALTER TABLE members ADD COLUMN time_zone TEXT;
-- The test that a teacher's commands work on. NULL for a student.
ALTER TABLE members ADD COLUMN opened_test TEXT;
ALTER TABLE members ADD COLUMN opened_at TEXT;
UPDATE members SET (opened_test, opened_at) = (
    SELECT test, posted_at FROM posts JOIN tests ON tests.id = test WHERE author = members.id ORDER BY posts.id DESC
);
-- When to look for due reviews next. NULL unless they have asked for reminders.
ALTER TABLE members ADD COLUMN remind_at TEXT;
CREATE INDEX members_by_reminder ON members (remind_at) WHERE remind_at IS NOT NULL;

-- An edit is a new row, so that no answer ever refers to changed content.
ALTER TABLE tests ADD COLUMN edit_of TEXT REFERENCES tests ON DELETE SET NULL;
CREATE INDEX tests_by_earlier_version ON tests (edit_of);
ALTER TABLE tests ADD COLUMN is_shared INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tests ADD COLUMN level TEXT;
-- The same for all tests on one passage, each of which shows the others' keys.
ALTER TABLE tests ADD COLUMN digest TEXT;
UPDATE tests SET level = json_extract(content, '$.level'), digest = passage_digest(content);
CREATE INDEX tests_by_digest ON tests (digest);

-- The rest of what was asked for, as JSON. With target words, a `count` of 0 asks for those alone.
ALTER TABLE orders ADD COLUMN recipe TEXT NOT NULL DEFAULT '{}';

-- NULL where the options stand as in the test, as they do in every quiz begun before this version.
ALTER TABLE quizzes ADD COLUMN option_orders TEXT;
CREATE INDEX quizzes_by_test ON quizzes (test);
-- Until this version a post said "Only you will see your answers", so no teacher is shown those attempts.
ALTER TABLE quizzes ADD COLUMN is_private INTEGER NOT NULL DEFAULT 0;
UPDATE quizzes SET is_private = 1;

-- Every posted test has one row. Its posts are the announcements.
CREATE TABLE assignments (
    test TEXT PRIMARY KEY REFERENCES tests ON DELETE CASCADE,
    is_test INTEGER NOT NULL DEFAULT 0,
    due_at TEXT,
    time_zone TEXT
);
-- A due day was by the bot's clock.
INSERT INTO assignments (test, due_at)
SELECT test, strftime('%Y-%m-%dT%H:%M:%fZ', max(due_on) || ' 23:59', 'utc') FROM posts GROUP BY test;
ALTER TABLE posts DROP COLUMN due_on;
CREATE INDEX posts_by_channel ON posts (channel);

-- A channel's class: those who have begun a test posted there, or whom a teacher has added.
CREATE TABLE students (
    channel TEXT NOT NULL,
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    PRIMARY KEY (channel, member)
) WITHOUT ROWID;
CREATE INDEX students_by_member ON students (member);

-- `choice` is right too. A `choice` of -1 voids the item.
CREATE TABLE rulings (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    gap INTEGER NOT NULL,
    choice INTEGER NOT NULL,
    PRIMARY KEY (test, gap, choice)
) WITHOUT ROWID;

-- A student's report of an item.
CREATE TABLE objections (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    gap INTEGER NOT NULL,
    member INTEGER NOT NULL REFERENCES members ON DELETE CASCADE,
    comment TEXT NOT NULL,
    is_read INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (test, gap, member)
) WITHOUT ROWID;
CREATE INDEX objections_by_member ON objections (member);

-- A miss that has been reviewed `turn` times, most lately with `choice`. One with no row awaits its first review.
CREATE TABLE reviews (
    quiz TEXT NOT NULL REFERENCES quizzes ON DELETE CASCADE,
    gap INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    choice INTEGER NOT NULL,
    card TEXT NOT NULL,
    due_at TEXT NOT NULL,
    PRIMARY KEY (quiz, gap)
) WITHOUT ROWID;

-- Replacement distractors that were offered, as a JSON list, since a button holds only a number.
CREATE TABLE suggestions (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    gap INTEGER NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (test, gap)
) WITHOUT ROWID;

-- Workspaces that have removed the bot, and whose data waits to be deleted.
CREATE TABLE departures (
    platform TEXT NOT NULL,
    workspace TEXT NOT NULL,
    left_at TEXT NOT NULL,
    PRIMARY KEY (platform, workspace)
) WITHOUT ROWID;
