// The warping error in JavaScript, written from docs/porting.md. Usage: node port.js FOLDER
const fs = require("fs");
const path = require("path");

const RING = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

function warp(reference, proposal, mask, width, height, threshold) {
  const image = Array.from(reference, (value) => (value > 0 ? 1 : 0));
  const at = (x, y) => (x >= 0 && y >= 0 && x < width && y < height ? image[y * width + x] : 0);
  const isSimple = (x, y) => {
    const ring = RING.map(([dx, dy]) => at(x + dx, y + dy));
    return [0, 2, 4, 6].filter((k) => ring[k] && !(ring[k + 1] && ring[(k + 2) % 8])).length === 1;
  };

  let left = [];
  image.forEach((value, index) => {
    if ((!mask || mask[index]) && value !== Number(proposal[index] > threshold)) {
      const key = Math.fround(Math.abs(proposal[index] - threshold));
      left.push({ index, key, x: index % width, y: Math.floor(index / width) });
    }
  });
  left.sort((a, b) => b.key - a.key || a.x - b.x || a.y - b.y);

  for (let before = Infinity; left.length < before; ) {
    before = left.length;
    left = left.filter(({ index, x, y }) => {
      if (!isSimple(x, y)) return true;
      image[index] ^= 1;
      return false;
    });
  }
  return { error: left.length / (width * height), warped: image };
}

const folder = process.argv[2];
const answers = {};
for (const one of JSON.parse(fs.readFileSync(path.join(folder, "manifest.json"))).cases) {
  // The pixels are the last bytes of each file.
  const read = (name, Type) => {
    const bytes = fs.readFileSync(path.join(folder, name));
    return new Type(Uint8Array.from(bytes.subarray(-one.width * one.height * Type.BYTES_PER_ELEMENT)).buffer);
  };
  const mask = one.mask && read(one.mask, Uint8Array);
  const [reference, proposal] = [read(one.reference, Uint8Array), read(one.proposal, Float32Array)];
  answers[one.id] = warp(reference, proposal, mask, one.width, one.height, one.threshold);
}
fs.writeFileSync(path.join(folder, "answers.json"), JSON.stringify(answers));
