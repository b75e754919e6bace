// The 3D view of a table's chosen row, with its keys, and the fit of its atoms.
"use strict";

const TURN = 15; // degrees
const ZOOM = { step: 1.25, least: 0.4, most: 3 }; // within these, the site stays in sight

class Stage {
  constructor(root) {
    this.root = root;
    this.canvas = root.querySelector(".canvas");
    this.hasWebGL = true;
    this.keys = {
      ArrowLeft: () => this.viewer.rotate(-TURN, "vy"),
      ArrowRight: () => this.viewer.rotate(TURN, "vy"),
      ArrowUp: () => this.viewer.rotate(-TURN, "vx"),
      ArrowDown: () => this.viewer.rotate(TURN, "vx"),
      "+": () => this.zoom(ZOOM.step),
      "=": () => this.zoom(ZOOM.step),
      "-": () => this.zoom(1 / ZOOM.step),
      l: () => this.toggleLabels(),
      0: () => this.reset(),
    };
    // Starting WebGL is slow, so it waits until the view is scrolled to.
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      this.start();
    });
    watcher.observe(this.canvas);
  }

  start() {
    const probe = document.createElement("canvas").getContext("webgl");
    this.hasWebGL = Boolean(probe);
    if (probe) {
      probe.getExtension("WEBGL_lose_context")?.loseContext();
      this.viewer = $3Dmol.createViewer(this.canvas, { backgroundColor: "white", antialias: true });
      this.listen();
    }
    this.show(this.scene);
    this.root.dataset.started = "";
  }

  listen() {
    this.canvas.addEventListener("pointerdown", () => this.canvas.focus({ preventScroll: true }));
    this.canvas.addEventListener("keydown", (event) => {
      if (!this.keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.keys[event.key]();
    });
    for (const button of this.root.querySelectorAll("[data-key]")) {
      button.addEventListener("click", this.keys[button.dataset.key]);
    }
    // 3Dmol would take the wheel from the page. A pinch on a touchpad comes with ctrlKey too.
    const onWheel = (event) => {
      event.stopPropagation();
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(ZOOM.step ** -Math.max(-1, Math.min(1, event.deltaY / 50)));
    };
    this.canvas.addEventListener("wheel", onWheel, { capture: true, passive: false });
  }

  zoom(factor) {
    const scale = Math.max(ZOOM.least, Math.min(ZOOM.most, this.scale * factor));
    this.viewer.zoom(scale / this.scale);
    this.scale = scale;
  }

  toggleLabels() {
    const isShown = this.viewer.labels[0].sprite.visible;
    for (const label of this.viewer.labels) isShown ? label.hide() : label.show();
    this.viewer.render();
  }

  reset() {
    this.viewer.setView(this.home);
    this.scale = 1;
  }

  show(scene) {
    this.scene = scene;
    const shown = {
      ".stage, .help": scene && this.hasWebGL,
      ".no-webgl": scene && !this.hasWebGL,
      ".no-scene": !scene,
      ".fit": scene?.template.length,
    };
    for (const [selector, isShown] of Object.entries(shown)) {
      for (const part of this.root.querySelectorAll(selector)) part.hidden = !isShown;
    }
    if (!scene) return;
    this.showKey();
    this.showFit();
    if (!this.viewer) return;
    this.viewer.show = () => {}; // 3Dmol would paint a frame after each of these steps
    this.viewer.resize();
    drawScene(this.viewer, scene);
    delete this.viewer.show;
    this.home = this.viewer.getView();
    this.scale = 1;
    this.viewer.render();
  }

  showKey() {
    const parts = Object.keys(COLOURS).filter((part) => this.scene[part].length);
    const swatches = parts.map((part) => element("span", { style: `--colour: ${COLOURS[part]}` }, part));
    this.root.querySelector(".key").replaceChildren(...swatches);
  }

  showFit() {
    const { fit, weights, templateId } = this.scene;
    const headings = ["Atom", "In the template", "Off by (Å)", ...(weights ? ["Weight"] : [])];
    const cells = (tag, texts) =>
      texts.map((text, at) => element(tag, { className: at > 1 ? "number" : "" }, text));
    const lines = fit.map((texts, at) => (weights ? [...texts, weights[at].toFixed(3)] : texts));
    this.root.querySelector(".fit table").replaceChildren(
      element("tr", {}, ...cells("th", headings)),
      ...lines.map((texts) => element("tr", {}, ...cells("td", texts))),
    );
    const weighted =
      " Larger, darker spheres weigh more in its weighted mean deviation (WMD). The weights are " +
      "learned from all labels and sum to 1; the fit shown is unweighted.";
    this.root.querySelector(".fit .caption").textContent =
      (templateId ? `Template: ${templateId}.` : "") + (weights ? weighted : "");
  }
}
