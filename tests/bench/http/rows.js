// Decodes a body, reads 20 SQLite rows and encodes them, as rows.fw does. Usage: DATABASE PORT
import { Database } from "bun:sqlite";

// For a build of Bun that has no SQLite of its own, such as conda-forge's.
if (process.env.BUN_SQLITE) Database.setCustomSQLite(process.env.BUN_SQLITE);

const db = new Database(process.argv[2]);
const select = db.query(`SELECT id, owner, title, status, estimate, created FROM tickets
    WHERE owner = ? AND id > ? ORDER BY id LIMIT ?`);

Bun.serve({
  hostname: "127.0.0.1",
  port: Number(process.argv[3]),
  routes: {
    "/search": {
      async POST(request) {
        const search = await request.json();
        return Response.json(select.all(search.owner, search.after, search.limit));
      },
    },
  },
});
