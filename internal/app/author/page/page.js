// The site does not know where it will be served, so the commands get its address here.
if (location.protocol.startsWith("http")) {
  const path = location.pathname.replace(/\/(index\.html)?$/, "").replaceAll("'", "%27");
  for (const site of document.querySelectorAll(".site")) {
    site.textContent = location.origin + path;
  }
}

const search = document.getElementById("search");
const skills = [...document.querySelectorAll("section")].map((section) => ({
  section,
  text: (section.querySelector("a").textContent + " " + section.querySelector("p").textContent).toLowerCase(),
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const { section, text } of skills) {
    section.hidden = !words.every((word) => text.includes(word));
  }
  const shown = skills.filter(({ section }) => !section.hidden).length;
  const all = skills.length === 1 ? "1 skill" : `${skills.length} skills`;
  document.getElementById("count").textContent = shown === skills.length ? all : `${shown} of ${all}`;
}

search.value = new URLSearchParams(location.search).get("q") ?? "";
search.hidden = false;
search.addEventListener("input", filter);
filter();
