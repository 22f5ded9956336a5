// Checks a site's configuration with the gateway's own loader, without what exists only on the gateway.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { KIND_NAMES, kindNamed } from '../../../models/detectors/kinds.ts';
import { readConfig } from '../../config/config.ts';
import { hasReference } from '../../config/references.ts';
import type { Path } from '../../config/source.ts';
import type { YamlDocument } from '../../config/yaml-document.ts';
import { type Findings, YamlSource } from '../../config/yaml-source.ts';

class OfficeSource extends YamlSource {
  /** The monitors whose model is not at hand, so that their kind is not known. */
  readonly unseen = new Set<unknown>();
  models: readonly string[] = [];

  override file(path: Path, file: string): Buffer | undefined {
    if (path.at(-1) !== 'model') return undefined;
    const released = this.models.find((model) => basename(model) === basename(file));
    if (released || existsSync(this.locate(file))) return super.file(path, released ?? file);
    this.unseen.add(path[1]);
    return undefined;
  }
}

const isSettingOfSomeKind = (key: string | number): boolean =>
  KIND_NAMES.some((name) => Object.hasOwn(kindNamed(name).settings.shape, key));

/** Profiles and models are looked for beside the document. `models` are absolute paths that stand in by name. */
export function checkAtOffice(document: YamlDocument, models: readonly string[]): Findings['mistakes'] {
  const findings: Findings = { mistakes: [], warnings: [], keepsReferences: true };
  const source = Object.assign(new OfficeSource(document, findings), { models });
  readConfig(source);
  return findings.mistakes.filter(({ file, path, message }) => {
    if (file !== document.file) return true;
    const value = source.peek(path);
    const isKeyFile = path[0] === 'updates' && /^(trusted|operator)Keys$/.test(String(path[1])) && path.length === 3;
    const isOfUnseenModel = path[0] === 'monitors' && source.unseen.has(path[1]) && isSettingOfSomeKind(path[2]);
    // References are skipped where values are checked, but a point's name or a body is looked at again as text.
    const isReference = typeof value === 'string' && hasReference(value) && !message.includes(' has no key ');
    return !isKeyFile && !isOfUnseenModel && !isReference;
  });
}
