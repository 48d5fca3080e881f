/* inserts COUNT: a real workload, which puts that many rows into a database in memory. */
#include <sqlite3.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    sqlite3 *database;
    sqlite3_stmt *insert;
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, "create table t(id integer primary key, name, price); begin", 0, 0, 0);
    sqlite3_prepare_v2(database, "insert into t values (?, ?, ?)", -1, &insert, 0);
    for (long i = 0; i < count; i++) {
        sqlite3_bind_int64(insert, 1, i);
        sqlite3_bind_text(insert, 2, "an article", -1, SQLITE_STATIC);
        sqlite3_bind_double(insert, 3, (double)i / 4);
        if (sqlite3_step(insert) != SQLITE_DONE)
            return 1;
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return sqlite3_exec(database, "commit", 0, 0, 0);
}
