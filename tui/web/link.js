// The terminal's line to its app. textual-serve opens one WebSocket and gives up with it, so it is handed this instead.
const page = document.body.dataset;
const phone = matchMedia("(hover: none) and (pointer: coarse)").matches;
const fromApp = new EventTarget();
let line;

const Socket = WebSocket;
const FINAL = ["left", "replaced", "crashed"];
const PIECE = /[^]{1,8000}/gu; // a paste of any length stays under the server's limit for one message

// A reload keeps it, and with it a demo visitor's seat.
function tabName() {
  const fresh = crypto.getRandomValues(new Uint32Array(4)).join("-");
  try {
    return (sessionStorage.tab ??= fresh);
  } catch {
    return fresh; // the browser blocks storage
  }
}

window.WebSocket = class extends EventTarget {
  constructor(address) {
    super();
    line = this;
    this.address = new URL(address);
    this.ask({ phone, opened: page.opened, tab: tabName() });
    this.connect();
  }

  ask(values) {
    for (const [name, value] of Object.entries(values)) this.address.searchParams.set(name, value);
  }

  connect() {
    this.ask({ demo: page.demo });
    const socket = (this.socket = new Socket(this.address));
    let opened = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      opened = true;
      page.notice = "loading";
      this.dispatchEvent(new Event("open"));
    };
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") {
        const [name, detail] = JSON.parse(data);
        return fromApp.dispatchEvent(new CustomEvent(name, { detail }));
      }
      this.dispatchEvent(new MessageEvent("message", { data }));
      if (page.notice && data.byteLength > 100) delete page.notice; // a picture, after the few bytes that set modes
    };
    socket.onclose = async ({ reason }) => {
      if (FINAL.includes(reason)) return (page.notice = reason);
      page.notice = opened ? "lost" : await this.whyRefused();
      setTimeout(() => this.retry(), 500);
    };
  }

  // A script is not told why a handshake failed, but the page's own status says.
  async whyRefused() {
    return { 404: "unknown", 503: "full" }[await this.status()] ?? "lost";
  }

  // Browsers delay a WebSocket by seconds once several have failed, so none is tried while the server is away.
  async retry() {
    const status = await this.status();
    if (status === 200 || status === 503) return this.connect();
    page.notice = status === 404 ? "unknown" : "lost";
    setTimeout(() => this.retry(), status === 404 ? 3000 : 300);
  }

  async status() {
    try {
      const answer = await fetch(page.home, { method: "HEAD", signal: AbortSignal.timeout(5000) });
      return answer.status === 503 && !answer.headers.has("Retry-After") ? 0 : answer.status; // a proxy's own 503
    } catch {
      return 0;
    }
  }

  // What is typed at a notice is dropped: it would land on a screen that the person has not seen.
  send(text) {
    const [kind, value] = JSON.parse(text);
    if (kind === "resize") this.ask(value);
    if (this.socket.readyState !== Socket.OPEN || (kind === "blur" && phone)) return;
    if (kind !== "stdin") return this.socket.send(text);
    if (!page.notice) for (const piece of value.match(PIECE) ?? []) this.socket.send(JSON.stringify([kind, piece]));
  }
};

function showAddress() {
  history.replaceState(null, "", page.demo ? `${page.home}/${encodeURIComponent(page.demo)}` : page.home);
}

showAddress();
fromApp.addEventListener("demo", ({ detail }) => {
  page.demo = detail ?? "";
  showAddress();
});
fromApp.addEventListener("saved", ({ detail }) => (page.saved = detail));
