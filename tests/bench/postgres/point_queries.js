// As point_queries.fw, with Bun's built-in client.
import { SQL } from "bun";

const connections = Number(process.env.CONNECTIONS);
const seconds = Number(process.env.DURATION);
const sql = new SQL({ url: process.env.DATABASE_URL, max: connections });

async function queriesUntil(end) {
  let count = 0;
  await Promise.all(Array.from({ length: connections }, async () => {
    while (performance.now() < end) {
      const account = 1 + Math.floor(Math.random() * 100000);
      await sql`SELECT abalance FROM pgbench_accounts WHERE aid = ${account}`;
      count += 1;
    }
  }));
  return count;
}

await queriesUntil(performance.now() + 300);
console.log(Math.floor(await queriesUntil(performance.now() + seconds * 1000) / seconds));
await sql.close();
