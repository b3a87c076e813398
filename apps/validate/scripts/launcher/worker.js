import launcher from "./launch.cjs";

export default (await launcher.loadWorker()).default;
