// The panel's fields, painted on the part point by point, so that no browser needs more than a canvas.
{
  const { colours, fields } = JSON.parse(byId("field-data").textContent), WIDTH = 720, MARGIN = 0.94;
  const unpacked = (text, Type) => new Type(Uint8Array.from(atob(text.slice(7)), (letter) => letter.charCodeAt(0)).buffer);
  const inner = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);

  // `start` plus each shape times its score.
  function summed(start, shapes, scores = []) {
    const total = Float64Array.from(start), size = total.length;
    scores.forEach((score, k) => { for (let i = 0; i < size; i++) total[i] += score * shapes[k * size + i]; });
    return total;
  }

  // `x`, `y` and `near` are in pixels, and `shade` runs from 0 to 255.
  function paint(image, triangles, [x, y, near], shade, isLit) {
    const { width, height, data } = image, front = new Float32Array(width * height).fill(-Infinity);
    const put = (at, level, light) => {
      const colour = colours[clamp(Math.round(level), 0, 255)];
      for (let k = 0; k < 3; k++) data[4 * at + k] = colour[k] * light;
      data[4 * at + 3] = 255;
    };
    for (let t = 0; t < triangles.length; t += 3) {
      const a = triangles[t], b = triangles[t + 1], c = triangles[t + 2];
      const ux = x[b] - x[a], uy = y[b] - y[a], uz = near[b] - near[a], vx = x[c] - x[a], vy = y[c] - y[a], vz = near[c] - near[a];
      const area = ux * vy - uy * vx, light = isLit ? 0.7 + 0.3 * Math.abs(area) / Math.hypot(area, uy * vz - uz * vy, uz * vx - ux * vz) : 1;
      const right = Math.min(Math.max(x[a], x[b], x[c]), width - 1), bottom = Math.min(Math.max(y[a], y[b], y[c]), height - 1);
      for (let row = Math.max(Math.ceil(Math.min(y[a], y[b], y[c])), 0); row <= bottom; row++) {
        for (let column = Math.max(Math.ceil(Math.min(x[a], x[b], x[c])), 0); column <= right; column++) {
          const u = ((column - x[a]) * vy - (row - y[a]) * vx) / area, v = ((row - y[a]) * ux - (column - x[a]) * uy) / area;
          const at = row * width + column, depth = near[a] + u * uz + v * vz;
          if (!(u >= -1e-6 && v >= -1e-6 && u + v <= 1 + 1e-6 && depth >= front[at])) continue;
          front[at] = depth;
          put(at, shade[a] + u * (shade[b] - shade[a]) + v * (shade[c] - shade[a]), light);
        }
      }
    }
  }

  function pictureOf(field, f) {
    const { variable, axes, centre, sides, range, bounds } = field, isSolid = axes === 3;
    const [nodes, shapes, moves] = [field.nodes, field.shapes, field.moves].map((text) => unpacked(text, Float32Array));
    const triangles = unpacked(field.triangles, Uint16Array), count = nodes.length / axes;
    const [wide, high] = isSolid ? [1.1, 0.8].map((share) => share * Math.hypot(...sides)) : sides;
    const height = Math.round(WIDTH * clamp(high / wide || 0, 0.25, 0.6)), scale = MARGIN * Math.min(WIDTH / wide, height / high);
    const box = add(byId("pictures"), "figure"), canvas = add(box, "canvas", { width: WIDTH, height, role: "img" });
    const key = add(box, "div", { class: "key" }), least = add(key, "span");
    add(key, "i", { style: `background: linear-gradient(to right, ${colours.filter((_, k) => k % 15 === 0).map((own) => `rgb(${own})`)})` });
    const most = add(key, "span"), caption = add(box, "figcaption"), choice = add(box, "label");
    const fixed = add(choice, "input", { type: "checkbox", autocomplete: "off" });
    choice.append(" Use one colour scale for all settings");
    let camera = field.camera, setting = null;

    function redraw() {
      const context = canvas.getContext("2d");
      context.clearRect(0, 0, WIDTH, height);
      for (const text of [least, most, caption]) text.textContent = "";
      if (!setting) return;
      const [scores, moved] = arithmetic.fields[f](setting)(), places = summed(nodes, moves, moved);
      const values = summed(new Float64Array(count), shapes, scores).map((value) => (bounds.length ? clamp(value, ...bounds) : value));
      const top = values.reduce((best, value, i) => (Math.abs(value) > Math.abs(values[best]) ? i : best), 0);
      const lowest = Math.min(...values), highest = Math.max(...values);
      const ends = fixed.checked ? range : [lowest, highest], placeOf = (i) => places.subarray(axes * i, axes * i + axes);
      const [x, y, near] = [[WIDTH / 2, scale], [height / 2, -scale], [0, scale]].map(([middle, by], k) => values.map((_, i) => middle + by * inner(placeOf(i), camera[k])));
      const shade = values.map((value) => 255 * (value - ends[0]) / (ends[1] - ends[0] || 1)), image = context.createImageData(WIDTH, height);
      paint(image, triangles, [x, y, near], shade, isSolid);
      context.putImageData(image, 0, 0);
      if (!triangles.length) shade.forEach((level, i) => {
        context.fillStyle = `rgb(${colours[clamp(Math.round(level), 0, 255)]})`;
        context.fillRect(x[i] - 3, y[i] - 3, 6, 6);
      });
      Object.assign(context, { strokeStyle: "#d55e00", lineWidth: 2 }).beginPath();
      context.arc(x[top], y[top], 8, 0, 2 * Math.PI);
      context.stroke();
      [least.textContent, most.textContent] = ends.map((end) => short(end, 3));
      const where = centre.map((middle, k) => `${"xyz"[k]} = ${short(middle + placeOf(top)[k], 3)}`).join(", ");
      caption.textContent = `Predicted ${titleOf(variable)}. The ${values[top] < 0 ? "lowest" : "highest"} value drawn is ${`${short(values[top], 3)} ${variable.unit}`.trim()}, in the ring at ${where}.${isSolid ? " Drag to turn the part, or use the arrow keys." : ""}`;
      canvas.setAttribute("aria-label", caption.textContent);
      Object.assign(canvas.dataset, { low: lowest, high: highest });
    }

    // Two rows of the camera turn in their own plane.
    function turn(row, angle) {
      const mixed = (a, b, sign) => a.map((value, k) => value * Math.cos(angle) + sign * b[k] * Math.sin(angle));
      camera = camera.map((own, k) => (k === row ? mixed(own, camera[2], 1) : k === 2 ? mixed(own, camera[row], -1) : own));
    }
    if (isSolid) {
      Object.assign(canvas, { tabIndex: 0, className: "solid" }).addEventListener("pointermove", (event) => {
        if (!event.buttons) return;
        turn(0, event.movementX / 120);
        turn(1, -event.movementY / 120);
        redraw();
      });
      canvas.addEventListener("keydown", (event) => {
        const [row, sign] = { ArrowRight: [0, 1], ArrowLeft: [0, -1], ArrowUp: [1, 1], ArrowDown: [1, -1] }[event.key] ?? [];
        if (!sign) return;
        event.preventDefault();
        turn(row, sign * 0.2);
        redraw();
      });
    }
    fixed.addEventListener("change", redraw);
    return (now) => { setting = now && inputsOf(now); redraw(); };
  }

  followers.push(...fields.map(pictureOf));
}
