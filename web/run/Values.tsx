/** What a run gave, as far as it fits on a page. */
import type { JSX } from "preact";
import { download } from "../shell/files.js";
import { shortened } from "../shell/format.js";
import { Icon } from "../shell/Icon.js";
import { shown } from "../state/work.js";
import type { Finished } from "./run.js";
import { TensorImage } from "./TensorImage.js";

const MAX_SHOWN_CHARACTERS = 5000;
/** About what shows without scrolling. */
const SHORT_TEXT = 200;

export function LongText(props: { label: string; file: string; text: string }): JSX.Element {
  const { label, file, text } = props;
  const isLong = text.length > SHORT_TEXT;
  return (
    <>
      <output aria-label={label} tabindex={isLong ? 0 : undefined}>
        {shortened(text, MAX_SHOWN_CHARACTERS)}
      </output>
      {isLong && (
        <Icon name="download" label={`Download ${label}`} onClick={() => download(file, text)} />
      )}
    </>
  );
}

export function Values({ title, of }: { title: string; of: Finished }): JSX.Element {
  return (
    <>
      <dt>{title}</dt>
      <dd>
        {of.texts.map((text, i) => (
          <div key={i} class="result">
            <LongText
              label={`${title} result ${i + 1}`}
              file={`result-${i + 1}.json`}
              text={text}
            />
            {shown.images && (
              <TensorImage value={of.outputs[i]} label={`${title} result ${i + 1} as an image`} />
            )}
          </div>
        ))}
      </dd>
    </>
  );
}
