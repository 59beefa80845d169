import type { Task } from "../task.ts";

export const HELD_OUT: Task[] = [];
