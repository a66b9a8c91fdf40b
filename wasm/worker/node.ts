import { type MessagePort, parentPort } from "node:worker_threads";
import { expose } from "comlink";
import nodeEndpoint from "comlink/dist/esm/node-adapter.mjs";
import { coreWorker } from "./serve.js";

expose(coreWorker, nodeEndpoint(parentPort as MessagePort));
