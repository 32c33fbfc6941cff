// Draws what the server sends, and sends the keys back. browser.go has the other side.

/** @typedef {{results: string[], ended: string, panelLeft: number, width: number, height: number}} News */
/** @typedef {{name: string, status: string, curves: {title: string, svg: string}[] | null}} Run */

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const screenCanvas = /** @type {HTMLCanvasElement} */ (element("screen"));
const panelCanvas = /** @type {HTMLCanvasElement} */ (element("panel"));

/** @type {WebSocket} */
let socket;
let ended = false;
/** @type {Set<string>} */
const held = new Set();

/** @param {{Seen?: boolean, Pressed?: string, Held?: string[]}} message */
function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** @param {News} news */
function showNews(news) {
  ended = news.ended !== "";
  element("notice").textContent = news.ended;
  element("results").textContent = news.results.join("\n");
  const screenWidth = news.panelLeft || news.width;
  if (screenCanvas.width === screenWidth) return; // setting a size would wipe the picture
  panelCanvas.hidden = !news.panelLeft;
  resize(screenCanvas, screenWidth, news.height);
  resize(panelCanvas, news.width - screenWidth, news.height);
}

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function resize(canvas, width, height) {
  canvas.width = width;
  canvas.height = height;
  canvas.style.flex = `${width} 1 0`;
}

/** @param {ArrayBuffer} message its left and top, and then a PNG of the pixels that changed */
async function drawPicture(message) {
  const place = new DataView(message);
  const [left, top] = [place.getUint16(0, true), place.getUint16(2, true)];
  const changes = await createImageBitmap(new Blob([message.slice(4)], { type: "image/png" }));
  screenCanvas.getContext("2d")?.drawImage(changes, left, top);
  panelCanvas.getContext("2d")?.drawImage(changes, left - screenCanvas.width, top);
  changes.close();
  send({ Seen: true });
}

/** @param {string} tag @param {object} properties */
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

/** @param {Run[]} runs */
async function showRuns(runs) {
  const parts = [];
  for (const run of runs) {
    const curves = make("div", { className: "curves" });
    for (const { title, svg } of run.curves ?? []) {
      const image = Object.assign(new Image(), { alt: title, src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
      await image.decode(); // or the page would jump
      curves.append(image);
    }
    parts.push(make("h2", { textContent: run.name }), make("pre", { textContent: run.status }), curves);
  }
  element("runs").replaceChildren(...parts);
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/stream${location.search}`);
  socket.binaryType = "arraybuffer";
  // Each picture goes on top of the one before, so they are drawn in order.
  let pictures = Promise.resolve();
  socket.onmessage = ({ data }) => {
    if (data instanceof ArrayBuffer) {
      pictures = pictures.then(() => drawPicture(data));
      return;
    }
    /** @type {{news?: News, runs?: Run[]}} */
    const message = JSON.parse(data);
    if (message.news) showNews(message.news);
    if (message.runs) void showRuns(message.runs);
  };
  socket.onclose = ({ reason }) => {
    if (ended) return;
    element("notice").textContent = reason || "There is no connection. Is the tunnel open, and `breakout watch` still running? Trying again…";
    setTimeout(connect, 2000);
  };
}

/** @param {string} key @param {boolean} down */
function setKey(key, down) {
  if (down === held.has(key)) return;
  if (down) held.add(key);
  else held.delete(key);
  send({ Pressed: down ? key : "", Held: [...held] });
}

/** A letter is the one that the key types, whatever the keyboard's layout. @param {KeyboardEvent} event */
const keyName = (event) => (/^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return; // those are the browser's
  if (/^(Space|Arrow|Backspace)/.test(event.code)) event.preventDefault();
  setKey(keyName(event), true);
});
addEventListener("keyup", (event) => setKey(keyName(event), false));
addEventListener("blur", () => {
  for (const key of held) setKey(key, false);
});
for (const button of document.querySelectorAll("button")) {
  const key = button.dataset.key ?? "";
  button.onpointerdown = (event) => {
    button.setPointerCapture(event.pointerId);
    setKey(key, true);
  };
  button.onlostpointercapture = () => setKey(key, false);
  button.onclick = ({ detail }) => {
    if (detail === 0) send({ Pressed: key }); // by a keyboard or a screen reader, with no pointer
    button.blur(); // or Space would press it again
  };
}

setInterval(() => send({}), 10_000); // the server drops a page that is silent
connect();
