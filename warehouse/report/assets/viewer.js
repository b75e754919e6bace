// Draw the chosen match on its template. One viewer, and so one WebGL context, serves all rows.
"use strict";

const MATCH_COLOUR = "#2a9db5";
const TEMPLATE_COLOUR = "#e08a2e";
const BACKBONE_COLOUR = "#d3d9de";
const LIGHTEST = [255, 226, 160];
const HEAVIEST = [190, 50, 0];
const LABEL_STYLE = {
  fontSize: 13,
  fontColor: "#1d2830",
  backgroundColor: "white",
  backgroundOpacity: 0.8,
  inFront: true,
};

const scenes = JSON.parse(document.getElementById("scenes").textContent);
const sceneRows = document.querySelectorAll("tr[data-scene]");
const viewer = startViewer(document.getElementById("canvas"));

function startViewer(element) {
  try {
    return $3Dmol.createViewer(element, { backgroundColor: "white", antialias: true });
  } catch {
    element.textContent = "The 3D view needs WebGL, which this browser does not offer.";
    return null;
  }
}

// Each atom's weight as a share of WMD's bound, twice the mean; or null without a model.
function shares({ weights }) {
  return weights && weights.map((weight) => (weight * weights.length) / 2);
}

function weightColour(share) {
  const mixed = LIGHTEST.map((light, at) => Math.round(light + share * (HEAVIEST[at] - light)));
  return "#" + mixed.map((value) => value.toString(16).padStart(2, "0")).join("");
}

function addMolecule(atoms) {
  const model = viewer.addModel();
  model.addAtoms(
    atoms.map(([elem, [x, y, z], bonds], index) => {
      return { elem, x, y, z, index, serial: index, bonds, bondOrder: bonds.map(() => 1) };
    }),
  );
  return model;
}

// 3Dmol assigns helices and strands when it parses PDB text. Only numbers go into it.
function backboneText(stretches) {
  const lines = [];
  let number = 0;
  for (const stretch of stretches) {
    number += 5;
    for (const residue of stretch) {
      number += 1;
      ["N", "CA", "C", "O"].forEach((name, at) => {
        const serial = String(lines.length + 1).padStart(5);
        const position = residue[at].map((value) => value.toFixed(1).padStart(8)).join("");
        const identity = `${name.padEnd(3)} ALA A${String(number).padStart(4)}`;
        lines.push(`ATOM  ${serial}  ${identity}    ${position}${name[0].padStart(24)}`);
      });
    }
  }
  return lines.join("\n");
}

function draw(scene) {
  viewer.clear();
  if (scene.backbone.length) {
    const cartoon = { color: BACKBONE_COLOUR, opacity: 0.55, thickness: 0.2 };
    viewer.addModel(backboneText(scene.backbone), "pdb").setStyle({}, { cartoon });
  }
  const site = addMolecule(scene.siteAtoms);
  const colorscheme = { prop: "elem", map: { ...$3Dmol.elementColors.Jmol, C: MATCH_COLOUR } };
  site.setStyle({}, { stick: { radius: 0.13, colorscheme }, sphere: { radius: 0.13, colorscheme } });

  const template = addMolecule(scene.templateAtoms);
  const weights = shares(scene);
  scene.templateAtoms.forEach((_, serial) => {
    const sphere = weights
      ? { radius: 0.12 + 0.4 * weights[serial], color: weightColour(weights[serial]) }
      : { radius: 0.22, color: TEMPLATE_COLOUR };
    template.setStyle({ serial }, { sphere, stick: { radius: 0.07, color: TEMPLATE_COLOUR } });
  });

  for (const [text, [x, y, z]] of scene.labels) {
    const drawLater = true;
    viewer.addLabel(text, { position: { x, y, z }, ...LABEL_STYLE }, undefined, drawLater);
  }
  viewer.zoomTo({ model: [site, template] });
  viewer.setView([...viewer.getView().slice(0, 4), ...scene.rotation]);
  viewer.zoom(1.15);
  viewer.render();
}

function describe(scene) {
  const panel = document.getElementById("scene");
  const scores = `probability ${scene.probability.toFixed(3)}, RMSD ${scene.rmsd.toFixed(2)} Å`;
  for (const field of panel.querySelectorAll("[data-field]")) {
    field.textContent = { ...scene, scores }[field.dataset.field];
  }
  const body = panel.querySelector("tbody");
  const weights = shares(scene);
  body.replaceChildren();
  scene.atomNames.forEach((name, at) => {
    const row = body.insertRow();
    row.insertCell().textContent = name;
    const deviation = row.insertCell();
    deviation.textContent = deviation.dataset.value = scene.deviations[at].toFixed(2);
    const weight = row.insertCell();
    if (!weights) return;
    const bar = document.createElement("span");
    bar.className = "bar";
    bar.style.width = `${70 * weights[at]}px`;
    bar.style.background = weightColour(weights[at]);
    weight.append(scene.weights[at].toFixed(3), bar);
  });
  document.getElementById("weighted").hidden = !weights;
  document.getElementById("unweighted").hidden = Boolean(weights);
}

function show(row) {
  for (const other of sceneRows) other.ariaCurrent = other === row ? "true" : null;
  describe(scenes[row.dataset.scene]);
  if (viewer) draw(scenes[row.dataset.scene]);
}

for (const row of sceneRows) {
  row.addEventListener("click", () => {
    show(row);
    document.querySelector(".viewer").scrollIntoView({ block: "nearest" });
  });
}
show(sceneRows[0]);
