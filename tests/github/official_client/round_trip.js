// Takes GitHub's client through every method, and prints what it saw.
import { readFileSync, writeFileSync } from "node:fs";
import client from "@actions/artifact";

const download = async (name) => {
  const { artifact } = await client.getArtifact(name);
  const done = await client.downloadArtifact(artifact.id, { path: name, expectedHash: artifact.digest });
  return { ...done, size: artifact.size };
};

writeFileSync("note.txt", "from the official client");
const uploaded = await client.uploadArtifact("theirs", ["note.txt"], ".");
const repeated = await client.uploadArtifact("theirs", ["note.txt"], ".").catch((error) => error.message);
const downloads = [await download("theirs"), await download("ours")];
await client.uploadArtifact("brief", ["note.txt"], ".");
await client.deleteArtifact("brief");
const { artifacts } = await client.listArtifacts();
writeFileSync(
  "seen.json",
  JSON.stringify({
    id: uploaded.id,
    repeated,
    mismatches: downloads.map((each) => each.digestMismatch),
    names: artifacts.map((each) => each.name),
    note: readFileSync("theirs/note.txt", "utf8"),
  }),
);
