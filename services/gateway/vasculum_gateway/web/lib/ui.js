// Preact, htm and the few hooks that every view uses.
import {
  createContext,
  useContext,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "../vendor/preact-htm.js";

export * from "../vendor/preact-htm.js";

/** `{me, canWrite, isAdmin, vocabulary, collections, collection, reloadCollections}` */
export const Workspace = createContext();
export const useWorkspace = () => useContext(Workspace);

/** Runs `load(signal)` whenever `inputs` change. `reload` keeps the old data on screen meanwhile. */
export function useLoad(load, inputs) {
  const question = useMemo(() => ({}), inputs);
  const [answer, setAnswer] = useState({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome) => controller.signal.aborted || setAnswer({ question, ...outcome });
    Promise.resolve(load(controller.signal)).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => controller.abort();
  }, [question, round]);
  const { data, error } = answer.question === question ? answer : {};
  return { data, error, reload: () => setRound((last) => last + 1), set: (data) => setAnswer({ question, data }) };
}

/** Reloads a second or two after each answer, for as long as `active` holds. */
export function usePolling(loaded, active) {
  useEffect(() => {
    const timer = active && setTimeout(loaded.reload, 1500);
    return () => clearTimeout(timer);
  }, [loaded.data, active]);
}

/** `run(work)` does one thing at a time, and keeps what went wrong in `error`. */
export function useAction() {
  const running = useRef(false);
  const [state, setState] = useState({ busy: false });
  async function run(work) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    } finally {
      running.current = false;
    }
  }
  return { ...state, run };
}

export function useListener(target, type, listener) {
  useLayoutEffect(() => {
    target.addEventListener(type, listener);
    return () => target.removeEventListener(type, listener);
  });
}

/** Keys pressed anywhere but in a dialog, by names such as "Enter" or "Ctrl+z". A handler declines with false. */
export function useKeys(handlers) {
  useListener(document, "keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || event.altKey || event.shiftKey) return;
    const handler = handlers[(event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key];
    if (!handler || event.target.closest?.("dialog")) return;
    // A key held down must not run through sheets that nobody has seen.
    if (event.repeat || handler(event) !== false) event.preventDefault();
  });
}

/** True once the element has come near the screen. */
export function useSeen(ref) {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => entries.some((it) => it.isIntersecting) && setSeen(true));
    observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return seen;
}

/** A submit handler that passes on the form's filled fields. */
export const submitting = (handle) => (event) => {
  event.preventDefault();
  handle(Object.fromEntries([...new FormData(event.currentTarget)].filter(([, value]) => value !== "")));
};
