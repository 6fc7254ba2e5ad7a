// Starts report.html, which holds its own data.

import { h } from "./dom.js";
import { masthead } from "./masthead.js";
import { showReport } from "./report.js";

const offlineMain = h("main");
document.body.append(masthead(), offlineMain);
showReport(offlineMain, document.getElementById("data").textContent);
