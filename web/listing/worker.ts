import { expose } from "comlink";
import { align } from "./align.js";

expose(align);
