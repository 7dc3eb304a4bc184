// A loopback server for fetch.rs. It prints its address.
import { createServer } from "node:http";

const server = createServer((request, response) => {
  response.setHeader("access-control-allow-origin", "*");
  response.setHeader("access-control-expose-headers", "retry-after, date, resilience-redirected");
  if (request.url === "/busy") {
    response.writeHead(503, {
      date: "Mon, 01 Jan 2024 00:00:00 GMT",
      "retry-after": "Mon, 01 Jan 2024 00:00:30 GMT",
    });
    response.end();
  } else if (request.url === "/moved") {
    response.writeHead(303, { location: "/throttled" });
    response.end();
  } else if (request.url === "/throttled") {
    // The middleware must not take this header for its own mark.
    response.writeHead(429, { "resilience-redirected": "1" });
    response.end();
  } else if (request.url === "/cut-short") {
    response.writeHead(200, { "content-length": 100 });
    response.write("a part", () => request.socket.destroy());
  } else {
    request.socket.destroy();
  }
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
