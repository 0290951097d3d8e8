// Connects the controls that explorers.py writes to the frames stored beside them.
async function connectExplorer(root) {
  const packed = atob(root.querySelector("script").textContent);
  const bytes = new Blob([Uint8Array.from(packed, (byte) => byte.charCodeAt(0))]);
  const json = bytes.stream().pipeThrough(new DecompressionStream("gzip"));
  const { texts, parts, frames } = await new Response(json).json();
  const controls = [...root.querySelectorAll(".explorer-control")];
  const picture = root.querySelector("img");

  function show() {
    let frame = 0;
    controls.forEach((control, i) => {
      const field = control.querySelector("[type=range], select, input:checked");
      const position = Number(field.value);
      if (field.type === "range") {
        field.nextElementSibling.textContent = texts[i][position];
        field.setAttribute("aria-valuetext", texts[i][position]);
      }
      frame = frame * texts[i].length + position;
    });
    const svg = frames[frame].map((part) => parts[part]).join("");
    picture.src = "data:image/svg+xml," + encodeURIComponent(svg);
  }

  for (const field of root.querySelectorAll("input, select")) field.disabled = false;
  root.addEventListener("input", show);
  show();
}

document.addEventListener("DOMContentLoaded", () =>
  document.querySelectorAll(".explorer").forEach(connectExplorer),
);
