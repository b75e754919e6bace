// Draw a scene of scenes.py with 3Dmol.
"use strict";

// The parts of a scene, in the order of its key.
const COLOURS = {
  site: "#2a9db5",
  altered: "#c2187a",
  ligands: "#4c9a2a",
  template: "#e08a2e",
  backbone: "#d3d9de",
};
const LABEL_COLOURS = { site: "#1d2830", altered: "#a31566", ligands: "#2d6414" };
const LIGHTEST = [255, 226, 160];
const HEAVIEST = [190, 50, 0];
const LABEL_STYLE = {
  fontSize: 13,
  alignment: "center",
  backgroundColor: "white",
  backgroundOpacity: 0.8,
  inFront: true,
};

// Each atom's weight as a share of WMD's bound, twice the mean; or null without a model.
function shares({ weights }) {
  return weights && weights.map((weight) => (weight * weights.length) / 2);
}

function weightColour(share) {
  const mixed = LIGHTEST.map((light, at) => Math.round(light + share * (HEAVIEST[at] - light)));
  return "#" + mixed.map((value) => value.toString(16).padStart(2, "0")).join("");
}

function addMolecule(viewer, atoms) {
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

function addResidues(viewer, atoms, part) {
  const model = addMolecule(viewer, atoms);
  const colorscheme = { prop: "elem", map: { ...$3Dmol.elementColors.Jmol, C: COLOURS[part] } };
  const radius = part === "altered" ? 0.26 : 0.16;
  model.setStyle({}, { stick: { radius, colorscheme }, sphere: { radius, colorscheme } });
  if (part === "ligands") {
    const isIon = (atom) => !atom.bonds.length;
    model.setStyle({ predicate: isIon }, { sphere: { radius: 0.7, color: COLOURS.ligands } });
  }
  return model;
}

function addTemplate(viewer, scene) {
  const model = addMolecule(viewer, scene.template);
  const weights = shares(scene);
  scene.template.forEach((_, serial) => {
    const sphere = weights
      ? { radius: 0.12 + 0.4 * weights[serial], color: weightColour(weights[serial]) }
      : { radius: 0.22, color: COLOURS.template };
    model.setStyle({ serial }, { sphere, stick: { radius: 0.07, color: COLOURS.template } });
  });
  return model;
}

function drawScene(viewer, scene) {
  viewer.clear();
  if (scene.backbone.length) {
    const cartoon = { color: COLOURS.backbone, opacity: 0.45, thickness: 0.2 };
    viewer.addModel(backboneText(scene.backbone), "pdb").setStyle({}, { cartoon });
  }
  const parts = Object.keys(LABEL_COLOURS).filter((part) => scene[part].length);
  const models = parts.map((part) => addResidues(viewer, scene[part], part));
  if (scene.template.length) models.push(addTemplate(viewer, scene));
  for (const [text, [x, y, z], part] of scene.labels) {
    const drawLater = true;
    const style = { ...LABEL_STYLE, position: { x, y, z }, fontColor: LABEL_COLOURS[part] };
    viewer.addLabel(text, style, undefined, drawLater);
  }
  viewer.zoomTo({ model: models });
  viewer.setView([...viewer.getView().slice(0, 4), ...scene.rotation]);
  // 3Dmol fits the site to the height alone, and its longest axis lies across.
  const { clientWidth, clientHeight } = viewer.container;
  viewer.zoom(Math.min(1, (0.8 * clientWidth) / clientHeight));
}
