"""Keeps sessions, runs and studies in SQLite. All of Banco's SQL is in this package.

Start with `database.Store`. `schema.sql` has today's tables, `migrations` leads to them, and `rows` maps a session to
their columns. The other modules each hold the queries of one subject, such as runs, studies or marks.

sqlite-utils takes about 100 ms to import. It migrates files, creates studies, merges databases and rebuilds the
search index. Reading, starting a run and storing a turn use `sqlite3` directly and never load it.
"""
