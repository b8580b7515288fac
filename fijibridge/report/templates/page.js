// Starts whichever parts the page has.

function byId(id) {
  return document.getElementById(id);
}

function listRows(columns) {
  const grid = new Grid(byId("rows"), columns);
  const texts = columns.filter((column) => !column.numeric);
  const find = () => {
    const wanted = byId("find").value.toLowerCase();
    grid.filter((row) => texts.some(({ cells }) => cells[row].toLowerCase().includes(wanted)));
    byId("found").textContent = `${grid.shown.length} of ${grid.order.length} rows. Click a heading to sort.`;
  };
  byId("find").oninput = find;
  find();
}

if (byId("overlay-data")) new Overlay(JSON.parse(byId("overlay-data").textContent));
if (byId("rows-data")) listRows(JSON.parse(byId("rows-data").textContent));
