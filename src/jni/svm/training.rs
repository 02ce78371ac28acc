//! The natives of `io.kernwerk.Svm` that train.

use jni::{
    Env, EnvUnowned, JValue, jni_sig, jni_str,
    objects::{JClass, JDoubleArray, JObject, JString},
    sys::jint,
};

use super::{model::new_model, params::read_params, rows::Rows};
use crate::{
    Result,
    jni::{
        classes,
        convert::{new_array, new_joined_string, new_string, string, unsigned, vector},
        guard::guard,
        run::with_run,
    },
    runtime::memory,
    svm::{
        self, GridResult, Matrix, Problem, Task, Trained, Validation,
        io::{expect_heat_map, heat_map, training_report},
    },
};

/// `report` may be null.
#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Svm_nativeTrain<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    rows: JObject<'_>,
    params: JObject<'_>,
    run: JObject<'_>,
    report: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let rows = Rows::copy(env, &rows)?;
        let params = read_params(env, &params)?;
        let trained = with_run(env, &run, |run| svm::train(&rows.problem()?, &params, run))?;
        if !report.is_null() {
            send_report(env, &report, &trained)?;
        }
        new_model(env, &trained.model, Some(&trained))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Svm_nativeCheck(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    params: JObject<'_>,
    labels: JDoubleArray<'_>,
) {
    guard(env, |env| {
        let params = read_params(env, &params)?;
        let labels = vector(env, &labels, "labels")?;
        if labels.is_empty() {
            return params.check();
        }
        // The engine checks labels as part of a problem, so they get rows with no columns.
        let empty_rows = Matrix::dense(&[0.0; 0][..], labels.len(), 0)?;
        svm::check_labels(&Problem::new(empty_rows, &labels), &params)
    });
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Svm_nativeCrossValidate<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    rows: JObject<'_>,
    params: JObject<'_>,
    folds: jint,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let rows = Rows::copy(env, &rows)?;
        let params = read_params(env, &params)?;
        let folds = unsigned(folds, "folds")?;
        let validation = with_run(env, &run, |run| svm::cross_validate(&rows.problem()?, &params, folds, run))?;
        new_validation(env, &validation)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_kernwerk_Svm_nativeGridSearch<'local>(
    env: EnvUnowned<'local>,
    _: JClass<'_>,
    rows: JObject<'_>,
    params: JObject<'_>,
    cs: JDoubleArray<'_>,
    gammas: JDoubleArray<'_>,
    folds: jint,
    title: JString<'_>,
    run: JObject<'_>,
) -> JObject<'local> {
    guard(env, |env| {
        let rows = Rows::copy(env, &rows)?;
        let settings = read_params(env, &params)?;
        let folds = unsigned(folds, "folds")?;
        let cs = vector(env, &cs, "cs")?;
        let gammas = vector(env, &gammas, "gammas")?;
        let title = string(env, &title, "title")?;

        let grid = with_run(env, &run, |run| svm::grid_search(&rows.problem()?, &settings, &cs, &gammas, folds, run))?;
        new_grid_result(env, &params, &grid, settings.task, &title)
    })
}

/// Gives the text that svm-train prints to a `Consumer<String>`.
fn send_report(env: &mut Env<'_>, consumer: &JObject<'_>, trained: &Trained) -> Result<()> {
    /// Memory for one decision function's paragraph, in a string that grows by doubling.
    const BYTES_PER_FUNCTION: usize = 512;

    memory::expect(trained.fits.len().saturating_mul(BYTES_PER_FUNCTION))?;
    let report = new_string(env, &training_report(trained))?;
    env.call_method(consumer, jni_str!("accept"), jni_sig!("(Ljava/lang/Object;)V"), &[JValue::Object(&report)])?;
    Ok(())
}

fn new_validation<'local>(env: &mut Env<'local>, validation: &Validation) -> Result<JObject<'local>> {
    let predictions = new_array(env, &validation.predictions)?;
    let warnings = new_joined_string(env, &validation.warnings, "\n")?;
    let arguments = [
        JValue::Object(&predictions),
        JValue::Double(validation.score.accuracy()),
        JValue::Double(validation.score.mean_squared_error),
        JValue::Double(validation.score.squared_correlation),
        JValue::Bool(validation.reached_limit),
        JValue::Object(&warnings),
    ];
    Ok(classes::new_object(
        env,
        jni_str!("io/kernwerk/SvmValidation"),
        jni_sig!("([DDDDZLjava/lang/String;)V"),
        &arguments,
    )?)
}

fn new_grid_result<'local>(
    env: &mut Env<'local>,
    params: &JObject<'_>,
    grid: &GridResult,
    task: Task,
    title: &str,
) -> Result<JObject<'local>> {
    let cs = new_array(env, &memory::collect(grid.points.iter().map(|point| point.c))?)?;
    let gammas = new_array(env, &memory::collect(grid.points.iter().map(|point| point.gamma))?)?;
    let scores = new_array(env, &memory::collect(grid.points.iter().map(|point| point.value))?)?;
    expect_heat_map(grid, title)?;
    let svg = new_string(env, &heat_map(grid, task, title))?;
    let warnings = new_joined_string(env, &grid.warnings, "\n")?;

    let arguments = [
        JValue::Object(params),
        JValue::Object(&cs),
        JValue::Object(&gammas),
        JValue::Object(&scores),
        JValue::Int(grid.best as jint),
        JValue::Object(&svg),
        JValue::Object(&warnings),
    ];
    let signature = jni_sig!("(Lio/kernwerk/SvmParams;[D[D[DILjava/lang/String;Ljava/lang/String;)V");
    Ok(classes::new_object(env, jni_str!("io/kernwerk/SvmGridResult"), signature, &arguments)?)
}
