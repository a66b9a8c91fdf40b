import { expose } from "comlink";
import { coreWorker } from "./serve.js";

expose(coreWorker);
