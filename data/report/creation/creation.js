function reveal(hash) {
  const node = byId(hash.slice(1));
  if (node?.matches(".record")) node.open = true;
}

// A second click on one link changes no hash.
for (const link of document.querySelectorAll(".standing")) {
  link.addEventListener("click", () => reveal(link.hash));
}
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
