import { basename, parse } from 'node:path';
import { Document } from 'yaml';
import type { Model } from '../../models/model.ts';
import { withoutUnit } from './input-columns.ts';

const POINT = /^[a-z][\w-]*\.[a-z][\w-]*$/i;

function asName(text: string): string {
  const words = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return /[a-z].*/.exec(words.match(/[a-z\d]+/g)?.join('-') ?? '')?.[0] ?? 'unnamed';
}

/** The monitor that runs this model, to paste into a configuration. */
export function monitorLines({ inputs, gate }: Model, path: string): string[] {
  const pointOf = (column: string): string =>
    POINT.test(column) ? column : `DEVICE.${asName(withoutUnit(column)).replaceAll('-', '_')}`;
  const document = new Document();
  const monitor = {
    model: basename(path),
    inputs: document.createNode(inputs.map(pointOf), { flow: true }),
    when: gate && pointOf(gate.column),
  };
  document.set('monitors', document.createNode({ [asName(parse(path).name)]: monitor }));
  const yaml = document.toString({ flowCollectionPadding: false }).trimEnd();
  const advice = yaml.includes('DEVICE.') ? ', with your own points in the same order' : '';
  return [`To run it, copy it beside the gateway's configuration and add this${advice}:`, '', ...yaml.split('\n')];
}
