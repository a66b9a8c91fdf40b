import { expose } from "comlink";
import { draw } from "./layout.js";

expose(draw);
