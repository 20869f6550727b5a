// A grid with a frozen header, drawn on the page's canvas, or on one that is given to `show`. The wheel on `target` scrolls it.
globalThis.drawGrid = (target, { rows, columns, marked, colour, show }) => {
  const canvas = show ? document.querySelector("canvas").cloneNode() : document.querySelector("canvas");
  const context = canvas.getContext("2d");
  let [left, top] = [0, 0];
  const draw = () => {
    context.clearRect(0, 0, canvas.width, canvas.height);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        context.fillStyle = String([row, column]) === String(marked) ? colour : "black";
        context.fillText(`Cell ${row} / ${column}`, column * 100 - left + 5, row * 20 - top + 55);
      }
    }
    context.fillStyle = "silver";
    context.fillRect(0, 0, canvas.width, 40);
    show?.(canvas);
  };
  target.addEventListener("wheel", ({ deltaX, deltaY }) => {
    left = Math.max(0, Math.min(left + deltaX / 2, columns * 100 - canvas.width));
    top = Math.max(0, Math.min(top + deltaY / 2, rows * 20 + 40 - canvas.height));
    draw();
  });
  draw();
};
