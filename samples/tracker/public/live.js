// Fetches the page again after each change, one request at a time, and swaps in its live part.
let latest = Promise.resolve();
async function refresh() {
  const page = new DOMParser().parseFromString(await (await fetch(location)).text(), "text/html");
  document.getElementById("live").replaceWith(page.getElementById("live") ?? "");
}
if (document.getElementById("live")) {
  new EventSource("/api/events").onmessage = () => { latest = latest.then(refresh, refresh); };
}
